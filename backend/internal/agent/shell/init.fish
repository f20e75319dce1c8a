# Written by Berth. fish reads it after the user's files, to wire up the agents.
set -e BERTH_FISH
command -q berth; or set -gx PATH $PATH (dirname $BERTH_EXE)

# It runs again whenever the PATH changes, as it does in a project's own environment.
function _berth_wire --on-variable PATH
    for agent in @AGENTS@
        if command -q $agent; and not functions -q $agent
            function $agent --inherit-variable agent
                $BERTH_EXE launch $agent $argv
            end
        end
    end
end
_berth_wire

# These mark each prompt and command for the terminal (OSC 133), which fish does itself from version 4.
if string match -qr '^[23]\.' $version
    function _berth_mark_prompt --on-event fish_prompt
        printf '\e]133;A;aid=berth\a'
    end
    function _berth_mark_command --on-event fish_preexec
        printf '\e]133;C;aid=berth\a'
    end
    function _berth_mark_end --on-event fish_postexec
        printf '\e]133;D;%s;aid=berth\a' $status
    end
end
