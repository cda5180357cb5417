import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const KEY = 'dummy-key';
const installed = (path: string) => join(import.meta.dirname, 'node_modules', path);

interface Cli {
  command: string;
  path: string;
  /** What keeps it from updating itself and calling home. */
  quiet: Record<string, string>;
  /** Variables, and files in its home, that point it at the scripted model. */
  signIn(url: string): { env: Record<string, string>; files?: Record<string, string> };
  crewTool(tool: string): string;
  read(path: string): { name: string; args: object };
  write(path: string, content: string): { name: string; args: object };
  /** `folder` is absolute. Only some of them can be told one. */
  shell(command: string, folder?: string): { name: string; args: object };
}

export const CLIS: Record<string, Cli> = {
  claude: {
    command: 'claude-agent-acp',
    path: installed('.bin/claude-agent-acp'),
    quiet: {
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
      CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: 'false',
    },
    signIn: (url) => ({ env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY, CLAUDE_CODE_MAX_RETRIES: '0' } }),
    crewTool: (tool) => `mcp__crew__${tool}`,
    read: (file_path) => ({ name: 'Read', args: { file_path } }),
    write: (file_path, content) => ({ name: 'Write', args: { file_path, content } }),
    shell: (command) => ({ name: 'Bash', args: { command, description: 'Run it' } }),
  },
  codex: {
    command: 'codex-acp',
    path: installed('.bin/codex-acp'),
    quiet: {},
    signIn: (url) => ({
      env: { SCRIPTED_KEY: KEY },
      files: {
        '.codex/config.toml': [
          'model = "gpt-5.5"',
          'model_provider = "scripted"',
          'check_for_update_on_startup = false',
          '[analytics]',
          'enabled = false',
          '[model_providers.scripted]',
          'name = "scripted"',
          `base_url = "${url}/v1"`,
          'wire_api = "responses"',
          'env_key = "SCRIPTED_KEY"',
          'request_max_retries = 0',
          'stream_max_retries = 0',
        ].join('\n'),
      },
    }),
    crewTool: (tool) => `mcp__crew.${tool}`,
    read: (path) => ({ name: 'exec_command', args: { cmd: `cat '${path}'` } }),
    write: (path, content) => {
      const added = content.trimEnd().replace(/^/gm, '+');
      const patch = `*** Begin Patch\n*** Add File: ${path}\n${added}\n*** End Patch`;
      return { name: 'exec_command', args: { cmd: `apply_patch <<'EOF'\n${patch}\nEOF` } };
    },
    shell: (cmd, workdir) => ({
      name: 'exec_command',
      args: { cmd, workdir, sandbox_permissions: 'require_escalated', justification: 'Run it' },
    }),
  },
  gemini: {
    command: 'gemini',
    path: installed('.bin/gemini'),
    quiet: {},
    signIn: (url) => ({
      env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY, GEMINI_MODEL: 'gemini-2.5-pro' },
      files: {
        '.gemini/settings.json': JSON.stringify({
          security: { auth: { selectedType: 'gemini-api-key' } },
          privacy: { usageStatisticsEnabled: false },
          telemetry: { enabled: false },
          general: { enableAutoUpdate: false, maxAttempts: 1 },
        }),
      },
    }),
    crewTool: (tool) => `mcp_crew_${tool}`,
    read: (file_path) => ({ name: 'read_file', args: { file_path } }),
    write: (file_path, content) => ({ name: 'write_file', args: { file_path, content } }),
    shell: (command, dir_path) => ({ name: 'run_shell_command', args: { command, dir_path, description: 'Run it' } }),
  },
  copilot: {
    command: 'copilot',
    path: installed('.bin/copilot'),
    quiet: { COPILOT_AUTO_UPDATE: 'false' },
    signIn: (url) => ({
      env: {
        COPILOT_OFFLINE: 'true',
        COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
        COPILOT_PROVIDER_API_KEY: KEY,
        COPILOT_MODEL: 'claude-sonnet-4.5',
      },
    }),
    crewTool: (tool) => `crew-${tool}`,
    read: (path) => ({ name: 'view', args: { path, view_range: [1, 5] } }),
    write: (path, file_text) => ({ name: 'create', args: { path, file_text } }),
    shell: (command) => ({ name: 'bash', args: { command, description: 'Run it' } }),
  },
  opencode: {
    command: 'opencode',
    // The package `opencode-ai` only copies this file, in an install script.
    path: installed(`opencode-linux-${process.arch === 'x64' ? 'x64-baseline' : process.arch}/bin/opencode`),
    quiet: {
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    },
    signIn: (url) => {
      const model = {
        cost: { input: 2, output: 10 },
        limit: { context: 200_000, output: 8000 },
        modalities: { input: ['text', 'image'], output: ['text'] },
      };
      const scripted = {
        npm: '@ai-sdk/openai-compatible',
        options: { baseURL: `${url}/v1`, apiKey: KEY },
        models: { m1: model, m2: model },
      };
      const config = {
        model: 'scripted/m1',
        share: 'disabled',
        enabled_providers: ['scripted'],
        provider: { scripted },
      };
      return { env: { OPENCODE_CONFIG_CONTENT: JSON.stringify(config) } };
    },
    crewTool: (tool) => `crew_${tool}`,
    read: (filePath) => ({ name: 'read', args: { filePath } }),
    write: (filePath, content) => ({ name: 'write', args: { filePath, content } }),
    shell: (command, workdir) => ({ name: 'bash', args: { command, workdir, description: 'Run it' } }),
  },
};

/**
 * Makes an empty home in `dir` and gives the whole environment of a computer that has only these CLIs. Each is
 * signed in to the model at its URL; one with no URL is signed out.
 */
export function computerWith(dir: string, urls: Record<string, string | undefined>): Record<string, string> {
  const [home, bin, tmp] = ['home', 'bin', 'tmp'].map((name) => join(dir, name));
  for (const folder of [home, bin, tmp]) mkdirSync(folder, { recursive: true });
  const env = { HOME: home, TMPDIR: tmp, PATH: `${bin}:${process.env.PATH}`, SHELL: '/bin/bash', LANG: 'C.UTF-8' };
  for (const [id, url] of Object.entries(urls)) {
    const { command, path, quiet, signIn } = CLIS[id];
    if (!existsSync(path)) throw new Error(`${path} is missing. Delete test/providers/node_modules and run again.`);
    symlinkSync(path, join(bin, command));
    const account = url === undefined ? undefined : signIn(url);
    Object.assign(env, quiet, account?.env);
    for (const [file, text] of Object.entries(account?.files ?? {})) {
      mkdirSync(dirname(join(home, file)), { recursive: true });
      writeFileSync(join(home, file), text);
    }
  }
  return env;
}
