# Runs in the sandbox. It points Codex at the attempt's gateway, and turns off all that would call out.
mkdir -p ~/.codex
echo 'You are a coding agent. Use the shell to do the task, and then reply briefly.' > ~/instructions.md
cat > ~/.codex/config.toml <<END
model = "policy"
model_provider = "temperkit"
model_instructions_file = "$HOME/instructions.md"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false

[model_providers.temperkit]
name = "temperkit"
base_url = "$TEMPERKIT_URL/v1"
env_key = "TEMPERKIT_KEY"
wire_api = "responses"
END
# It is in a sandbox already, and cannot start one of its own there.
exec node /opt/node_modules/@openai/codex/bin/codex.js exec --skip-git-repo-check --sandbox danger-full-access -
