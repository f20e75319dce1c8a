package agent

// source is how a state became known.
type source string

const (
	byNothing  source = "nothing"
	byReport   source = "report"
	byStatus   source = "status"
	byHook     source = "hook"
	byTitle    source = "title"
	byScreen   source = "screen"
	byProgress source = "progress"
	byMarks    source = "marks"
	byJob      source = "job"
	byExit     source = "exit"
	bySetup    source = "setup"
	byCard     source = "card"
	byBell     source = "bell"
	byNotice   source = "notice"
)

// sourceTexts are the sources as a person reads them.
var sourceTexts = map[source]string{
	byNothing:  "nothing has been reported",
	byReport:   "the program said so with `berth state`",
	byStatus:   "the program's status report (OSC 7501)",
	byHook:     "the agent's hooks",
	byTitle:    "the terminal's title",
	byScreen:   "what is on its screen",
	byProgress: "the program's progress report (OSC 9;4)",
	byMarks:    "the shell's prompt marks (OSC 133)",
	byJob:      "the foreground process",
	bySetup:    "the project's setup",
	byExit:     "the program ended",
	byCard:     "an approval is pending",
	byBell:     "the program rang the bell",
	byNotice:   "the program sent a notification",
}
