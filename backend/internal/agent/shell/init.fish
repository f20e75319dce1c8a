# Written by Berth. fish reads it after the user's files, to wire up the agents.
set -e BERTH_FISH
command -q berth; or set -gx PATH $PATH (dirname $BERTH_EXE)
for agent in @AGENTS@
    if command -q $agent; and not functions -q $agent
        function $agent --inherit-variable agent
            $BERTH_EXE launch $agent $argv
        end
    end
end
set -e agent
