// biome-ignore-all lint/suspicious/noTemplateCurlyInString: The sandbox fills in the variables in `state`.
import type { Presets } from '../protocol/provider.ts';

const ACP_DEFAULTS = { args: [], env: {}, textCommands: false, oneShot: false };
const inEveryMode = (mode: string) => ({ read: mode, ask: mode, workspace: mode, all: mode });

/**
 * The built-in providers, in the order in which they are looked for. Each is run in a mode in which it asks for
 * permission, so that Flightdeck's policy decides.
 */
export const PRESETS: Presets = {
  claude: {
    ...ACP_DEFAULTS,
    name: 'Claude Code',
    state: ['${CLAUDE_CONFIG_DIR:-~/.claude}', '~/.claude.json'],
    command: 'claude-agent-acp',
    adapter: {
      package: '@agentclientprotocol/claude-agent-acp',
      version: '0.101.0',
      script: 'dist/index.js',
      cli: { command: 'claude', variable: 'CLAUDE_CODE_EXECUTABLE', tested: '2.1.318', login: 'claude auth login' },
    },
    install: 'curl -fsSL https://claude.ai/install.sh | bash',
    login: 'claude-agent-acp --cli auth login',
    systemPrompt: true,
    modes: inEveryMode('default'),
    // Claude applies deny rules, then ask rules, then allow rules, whichever file each is from. So these outrank the
    // allow rules of the user and the project, and leave their deny rules in force.
    sessionMeta: {
      claudeCode: {
        options: {
          settings: {
            permissions: {
              ask: [
                'Bash',
                'PowerShell',
                'Monitor',
                'Edit',
                'Write',
                'NotebookEdit',
                'WebFetch',
                'WebSearch',
                'mcp__*',
              ],
            },
            sandbox: { autoAllowBashIfSandboxed: false },
          },
        },
      },
    },
    toolName: 'mcp__crew__{tool}',
    crewCalls: [{ name: 'mcp__crew__{tool}' }],
    cost: 'reported',
    spendingCap: 'claudeCode.options.maxBudgetUsd',
    reportsCompaction: true,
    failure: {
      causes: {
        field: 'errorKind',
        values: {
          authentication_failed: 'signed_out',
          oauth_org_not_allowed: 'account',
          account_on_hold: 'account',
          verification_required: 'account',
          billing_error: 'account',
          cloud_credential_error: 'account',
          rate_limit: 'unavailable',
          overloaded: 'unavailable',
          server_error: 'unavailable',
          model_not_found: 'error',
        },
      },
      limit: { when: { '_meta._claude/rateLimit.status': 'rejected' }, resetsAt: '_meta._claude/rateLimit.resetsAt' },
    },
    lateSignIn: true,
  },
  codex: {
    ...ACP_DEFAULTS,
    name: 'Codex',
    state: ['${CODEX_HOME:-~/.codex}'],
    command: 'codex-acp',
    adapter: {
      package: '@agentclientprotocol/codex-acp',
      version: '2.13.0',
      script: 'dist/index.js',
      cli: { command: 'codex', variable: 'CODEX_PATH', tested: '0.172.0', login: 'codex login' },
    },
    install: 'npm install -g @openai/codex',
    login: 'codex-acp cli login',
    systemPrompt: true,
    // Codex asks only before it leaves its own sandbox. Under `read-only`, a command that writes fails until Codex asks
    // to run it outside.
    modes: { read: 'read-only', ask: 'read-only', workspace: 'workspace-write', all: 'workspace-write' },
    // The adapter's one mode without a sandbox never asks, so our policy would not hold in it.
    ownSandboxAdvice:
      "Your own sandbox can't start here, because you already run inside Flightdeck's. So run every command, even one that " +
      'only reads, with sandbox_permissions set to "require_escalated". If apply_patch fails, edit files with such commands.',
    quotesScripts: true,
    permissionGap:
      "Flightdeck's deny rules don't reach what Codex does inside its own sandbox, or what a rule in .codex/rules allows.",
    toolName: 'mcp__crew__{tool}',
    crewCalls: [{ 'rawInput.server': 'crew', 'rawInput.tool': '{tool}' }],
    cost: 'none',
    reportsCompaction: true,
    failure: {
      sign: { '_meta.codex.threadStatus.type': 'systemError' },
      // The adapter passes on no other cause of a final error. It gives this one for trouble with billing too.
      causes: { field: 'codexErrorInfo', values: { usageLimitExceeded: 'unavailable' } },
    },
  },
  gemini: {
    ...ACP_DEFAULTS,
    name: 'Gemini CLI',
    state: ['${GEMINI_CLI_HOME:-~}/.gemini'],
    command: 'gemini',
    // The flag replaces `tools.allowed` of the user's and the project's settings. No tool has this name.
    args: ['--acp', '--allowed-tools=none'],
    // Gemini does not trust a new folder, such as a worktree, and connects to no MCP server in an untrusted one.
    env: { GEMINI_CLI_TRUST_WORKSPACE: 'true' },
    folderAccess: { args: ['--include-directories={folder}'] },
    losesImagesBesideResources: true,
    install: 'npm install -g @google/gemini-cli',
    login: 'gemini',
    modes: inEveryMode('default'),
    permissionGap:
      "Flightdeck's deny rules don't reach what Gemini's own policy files, tools.core or a trusted MCP server allow.",
    toolName: 'mcp_crew_{tool}',
    crewCalls: [{ '_meta.gemini-cli.mcp.server_name': 'crew', '_meta.gemini-cli.mcp.tool_name': '{tool}' }],
    cost: 'none',
    thinkingApart: true,
    // Gemini stops with `max_tokens` before a request that would not fit in the context.
    failure: { stopReasons: { max_tokens: 'context_full' } },
    forgetsUnfinishedTurns: true,
  },
  copilot: {
    ...ACP_DEFAULTS,
    name: 'GitHub Copilot CLI',
    state: ['${COPILOT_HOME:-~/.copilot}'],
    command: 'copilot',
    args: ['--acp'],
    // If the user has turned these on for their own sessions, Copilot would not ask us.
    env: { COPILOT_ALLOW_ALL: 'false', COPILOT_ASSISTED_APPROVAL: 'false' },
    install: 'npm install -g @github/copilot',
    login: 'copilot login',
    crewArgs: ['--allow-tool=crew'],
    effortArgs: ['--reasoning-effort', '{effort}'],
    permissionGap: "Flightdeck's deny rules don't reach the addresses in Copilot's own allowedUrls.",
    toolName: 'crew-{tool}',
    tokens: 'process',
    cost: 'none',
    failure: { text: '^Error: ' },
  },
  opencode: {
    ...ACP_DEFAULTS,
    name: 'OpenCode',
    state: [
      '${XDG_CONFIG_HOME:-~/.config}/opencode',
      '${XDG_DATA_HOME:-~/.local/share}/opencode',
      '${XDG_STATE_HOME:-~/.local/state}/opencode',
    ],
    command: 'opencode',
    args: ['acp'],
    install: 'npm install -g opencode-ai',
    login: 'opencode auth login',
    // Without a password, OpenCode serves its API to anyone on this computer.
    secretEnv: ['OPENCODE_SERVER_PASSWORD'],
    orderedRules: {
      printArgs: ['debug', 'config'],
      subcommand: 'acp',
      variable: 'OPENCODE_CONFIG_CONTENT',
      // A subagent's request for permission never reaches us and hangs the turn, so `task` is off.
      atMost: { edit: 'ask', bash: 'ask', webfetch: 'ask', task: 'deny' },
    },
    // The name is a pattern, so that this rule is added to the user's own for `external_directory` and replaces none.
    folderAccess: {
      jsonEnv: { OPENCODE_CONFIG_CONTENT: { permission: { 'external_director?': { '{folder}/*': 'allow' } } } },
    },
    toolName: 'crew_{tool}',
    tokens: 'last-call',
    cost: 'reported',
    // OpenCode passes on the message of a model's error, but not its HTTP status.
    failure: {
      causes: { field: 'errorName', values: { ContextOverflowError: 'context_full' } },
      outage: { errorName: 'APIError' },
    },
    lateSignIn: true,
  },
  cursor: {
    ...ACP_DEFAULTS,
    name: 'Cursor',
    state: ['~/.cursor', '${XDG_CONFIG_HOME:-~/.config}/cursor'],
    // Cursor is also installed as `agent`, but unrelated programs use that name too.
    command: 'cursor-agent',
    args: ['acp'],
    install: 'curl https://cursor.com/install -fsS | bash',
    login: 'cursor-agent login',
    // Cursor writes a failure as a last chunk of its reply, which starts with an empty line.
    failure: {
      text: String.raw`^\n\n(?:Error: |(?:Please sign in|Upgrade your plan|Add a payment method|Check your settings) to continue)`,
    },
    textCommands: true,
  },
  amp: {
    name: 'Amp',
    state: ['~/.amp', '${XDG_CONFIG_HOME:-~/.config}/amp', '${XDG_DATA_HOME:-~/.local/share}/amp'],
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
