import type { Presets } from '../protocol/provider.ts';

const acp = { args: [], env: {}, textCommands: false, oneShot: false };
const always = (mode: string) => ({ read: mode, ask: mode, workspace: mode, all: mode });

/** In the order in which they are looked for. Each is kept in a mode that asks, so that our policy decides. */
export const PRESETS: Presets = {
  claude: {
    ...acp,
    name: 'Claude Code',
    command: 'claude-agent-acp',
    // On Node 20, an install with no version takes a far older adapter.
    install: 'npm install -g @agentclientprotocol/claude-agent-acp@0.101.0',
    login: 'claude-agent-acp --cli auth login',
    systemPrompt: true,
    modes: always('default'),
    toolName: 'mcp__crew__{tool}',
    crewCalls: [{ name: 'mcp__crew__{tool}' }],
    cost: 'reported',
    reportsCompaction: true,
    lateSignIn: true,
  },
  codex: {
    ...acp,
    name: 'Codex',
    command: 'codex-acp',
    install: 'npm install -g @agentclientprotocol/codex-acp',
    login: 'codex-acp cli login',
    systemPrompt: true,
    // It asks only to leave its own sandbox. Under `read-only`, a command that writes fails until it is escalated.
    modes: { read: 'read-only', ask: 'read-only', workspace: 'workspace-write', all: 'workspace-write' },
    toolName: 'mcp__crew__{tool}',
    crewCalls: [{ 'rawInput.server': 'crew', 'rawInput.tool': '{tool}' }],
    cost: 'none',
    reportsCompaction: true,
    failure: { sign: { '_meta.codex.threadStatus.type': 'systemError' } },
  },
  gemini: {
    ...acp,
    name: 'Gemini CLI',
    command: 'gemini',
    args: ['--acp'],
    // A new worktree is a folder that it does not trust, and there it connects to no MCP server.
    env: { GEMINI_CLI_TRUST_WORKSPACE: 'true' },
    install: 'npm install -g @google/gemini-cli',
    login: 'gemini',
    modes: always('default'),
    toolName: 'mcp_crew_{tool}',
    crewCalls: [{ '_meta.gemini-cli.mcp.server_name': 'crew', '_meta.gemini-cli.mcp.tool_name': '{tool}' }],
    cost: 'none',
  },
  copilot: {
    ...acp,
    name: 'GitHub Copilot CLI',
    command: 'copilot',
    args: ['--acp'],
    install: 'npm install -g @github/copilot',
    login: 'copilot login',
    crewArgs: ['--allow-tool=crew'],
    effortArgs: ['--reasoning-effort', '{effort}'],
    toolName: 'crew-{tool}',
    tokens: 'process',
    cost: 'none',
    failure: { text: '^Error: ' },
  },
  opencode: {
    ...acp,
    name: 'OpenCode',
    command: 'opencode',
    args: ['acp'],
    install: 'npm install -g opencode-ai',
    login: 'opencode auth login',
    // Without a password it serves its API to anyone on this computer.
    secretEnv: ['OPENCODE_SERVER_PASSWORD'],
    // A subagent's request for permission never reaches us and hangs the turn, so `task` is off.
    jsonEnv: { OPENCODE_CONFIG_CONTENT: { permission: { edit: 'ask', bash: 'ask', webfetch: 'ask', task: 'deny' } } },
    toolName: 'crew_{tool}',
    tokens: 'last-call',
    cost: 'reported',
    // It passes on the words of a model's error, but not its status.
    failure: { outage: { errorName: 'APIError' } },
    lateSignIn: true,
  },
  cursor: {
    ...acp,
    name: 'Cursor',
    // It is installed as `agent` too, but so are unrelated programs.
    command: 'cursor-agent',
    args: ['acp'],
    install: 'curl https://cursor.com/install -fsS | bash',
    login: 'cursor-agent login',
    textCommands: true,
  },
  amp: {
    name: 'Amp',
    command: 'amp',
    args: ['-x'],
    env: {},
    install: 'npm install -g @ampcode/cli',
    login: 'amp login',
    versionArgs: ['--version'],
    textCommands: true,
    oneShot: true,
  },
};
