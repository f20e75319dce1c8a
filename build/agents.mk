# The real agents, against a mock model. docs/agents.md has what each version did.
AGENTS_DIR ?= $(CURDIR)/.tools/agents
AGENT_claude   := @anthropic-ai/claude-code@2.1.358
AGENT_codex    := @openai/codex@0.177.3
AGENT_gemini   := @google/gemini-cli@0.72.0
AGENT_opencode := opencode-ai@1.19.5
AGENT_copilot  := @github/copilot@1.0.102
AGENT_pi       := @mariozechner/pi-coding-agent@0.73.1
AGENT_qwen     := @qwen-code/qwen-code@0.24.4
AGENTS ?= claude codex copilot gemini opencode pi qwen

.PHONY: test-agents ci-agents

# Install scripts stay off, so that no agent's code runs outside the tests' network namespace.
test-agents: setup-console ## Drive the real agents against a mock model (Linux; AGENTS=codex for one)
	mkdir -p $(AGENTS_DIR)
	$(if $(filter qwen,$(AGENTS)),$(SETUP) agents-node $(AGENTS_DIR)/node)
	cd $(AGENTS_DIR) && npm install --prefix . --ignore-scripts --save-exact --no-audit --no-fund $(foreach a,$(AGENTS),$(AGENT_$(a)))
	BERTH_AGENTS=$(AGENTS_DIR) go test -count=1 -timeout 40m -v ./backend/internal/agent/proof \
		-run '(?i)^Test($(subst $() ,|,$(strip $(AGENTS))))$$'

ci-agents:
	$(MAKE) test-agents AGENTS='claude codex'
