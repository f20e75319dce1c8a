package doctor

func systemChecks() []Check { return nil }
