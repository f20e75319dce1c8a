package proof

import "testing"

const key = "sk-ant-made-up-for-the-mock-model-0000"

// subject is an agent, and what a user of it has already set up.
type subject struct {
	name    string
	program string // under node_modules
	flags   string
	env     string
	// settings must keep every byte. They hold a hook of the user's, which makes the file own-hook.
	settings map[string]string
	state    map[string]string // files that the agent itself rewrites

	consent bool   // Berth needs files in its folder
	review  string // it asks once, in these words, whether to trust hooks
	answers bool   // a card can answer for it
	prompt  string // what its own permission prompt says, if it has one
	yes     string // the key that allows there
	always  bool   // a card can allow from then on
	trust   string // it asks, in these words, whether to trust a new folder
	trusts  string // the keys that say yes, with spaces between them
	noMCP   bool
}

func TestClaude(t *testing.T) {
	story(t, subject{
		name: "claude", program: "@anthropic-ai/claude-code-linux-*/claude", flags: "--permission-mode default",
		env:      "ANTHROPIC_BASE_URL={url} ANTHROPIC_API_KEY={key} CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 ENABLE_TOOL_SEARCH=false",
		settings: map[string]string{".claude/settings.json": `{ "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "touch {project}/own-hook"}]}]} }`},
		state: map[string]string{".claude.json": `{"hasCompletedOnboarding": true, "customApiKeyResponses": {"approved": ["{key's end}"]},
			"projects": {"{project}": {"hasTrustDialogAccepted": true}}}`},
		answers: true, prompt: "Do you want to", yes: "1", always: true, trust: "trust this folder", trusts: "\x1b[B \r",
	})
}

func TestCodex(t *testing.T) {
	story(t, subject{
		name: "codex", program: ".bin/codex", env: "MOCK_KEY={key}",
		settings: map[string]string{".codex/config.toml": `# the user's own
model = "mock"
model_provider = "mock"
approval_policy = "on-request"
sandbox_mode = "read-only"
check_for_update_on_startup = false
[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
[projects."{project}"]
trust_level = "trusted"
[[hooks.Stop]]
hooks = [{type = "command", command = "touch {project}/own-hook"}]
`},
		consent: true, review: "Hooks need review", answers: true, prompt: "Would you like to", yes: "y", trust: "Trust", trusts: "\r",
	})
}

func TestGemini(t *testing.T) {
	story(t, subject{
		name: "gemini", program: ".bin/gemini", env: "GEMINI_API_KEY={key} GOOGLE_GEMINI_BASE_URL={url}",
		settings: map[string]string{".gemini/settings.json": `{ "model": {"name": "gemini-2.5-pro"},
			"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false},
			"hooks": {"AfterAgent": [{"hooks": [{"type": "command", "command": "touch {project}/own-hook"}]}]} }`},
		state:   map[string]string{".gemini/trustedFolders.json": `{"{project}": "TRUST_FOLDER"}`},
		consent: true, prompt: "Allow once", yes: "1", trust: "Trust folder", trusts: "\r",
	})
}

func TestOpenCode(t *testing.T) {
	story(t, subject{
		name: "opencode", program: "opencode-linux-*/bin/opencode",
		// With any plugin it first installs a package, and would retry that for over a minute.
		env: "npm_config_offline=true OPENCODE_DISABLE_MODELS_FETCH=1 OPENCODE_DISABLE_AUTOUPDATE=1",
		settings: map[string]string{
			".config/opencode/opencode.json": `{ "$schema": "https://opencode.ai/config.json", "model": "anthropic/claude-sonnet-4-5",
				"provider": {"anthropic": {"options": {"baseURL": "{url}/v1", "apiKey": "{key}"}}},
				"permission": {"bash": "ask", "edit": "ask"} }`,
			".config/opencode/plugins/own.js": `import fs from "node:fs";
				export const Own = async () => ({ "chat.message": async () => fs.writeFileSync("{project}/own-hook", "") });`,
		},
		answers: true, prompt: "Permission required", yes: "\r", always: true,
	})
}

func TestCopilot(t *testing.T) {
	story(t, subject{
		name: "copilot", program: ".bin/copilot",
		env: "COPILOT_PROVIDER_BASE_URL={url}/v1 COPILOT_PROVIDER_API_KEY={key} COPILOT_MODEL=mock COPILOT_OFFLINE=true COPILOT_AUTO_UPDATE=false",
		settings: map[string]string{
			".copilot/hooks/own.json": `{ "version": 1, "hooks": {"agentStop": [{"type": "command", "bash": "touch {project}/own-hook"}]} }`,
		},
		state:  map[string]string{".copilot/config.json": `{"trustedFolders": ["{project}"]}`},
		prompt: "Do you want to", yes: "1", trust: "Do you trust", trusts: "\r",
	})
}

func TestQwen(t *testing.T) {
	story(t, subject{
		name: "qwen", program: ".bin/qwen", flags: "--approval-mode default",
		env: "OPENAI_BASE_URL={url}/v1 OPENAI_API_KEY={key} OPENAI_MODEL=mock",
		settings: map[string]string{".qwen/settings.json": `{ "$version": 4, "general": {"enableAutoUpdate": false},
			"security": {"auth": {"selectedType": "openai"}, "folderTrust": {"enabled": true}}, "privacy": {"usageStatisticsEnabled": false},
			"memory": {"enableManagedAutoMemory": false}, "ui": {"enableFollowupSuggestions": false},
			"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "touch {project}/own-hook"}]}]} }`},
		state:   map[string]string{".qwen/trustedFolders.json": `{"{project}": "TRUST_FOLDER"}`},
		answers: true, prompt: "allow once", yes: "1", trust: "Trust folder", trusts: "\r",
	})
}

func TestPi(t *testing.T) {
	story(t, subject{
		name: "pi", program: ".bin/pi", flags: "--model mock/mock", env: "PI_OFFLINE=1",
		settings: map[string]string{
			".pi/agent/models.json": `{ "providers": {"mock":
				{"baseUrl": "{url}/v1", "api": "openai-completions", "apiKey": "{key}", "models": [{"id": "mock"}]}} }`,
			".pi/agent/extensions/own.js": `import fs from "node:fs";
				export default (pi) => pi.on("agent_end", () => fs.writeFileSync("{project}/own-hook", ""));`,
		},
		noMCP: true,
	})
}
