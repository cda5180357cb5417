/** The folders and files in which the agent CLIs look for permission rules, hooks, plugins and MCP servers. */
const SETTINGS = [
  ...['.claude', '.mcp.json', '.codex', '.gemini', '.cursor', '.amp'],
  ...['.opencode', 'opencode.json', 'opencode.jsonc'],
  ...['.copilot', '.github/copilot', '.github/hooks', '.github/extensions', '.github/mcp.json'],
];

/**
 * Whether a change to this path could widen what an agent CLI does without asking. Every CLI's settings count, whichever
 * is in use, and at any depth, since a CLI may be started in any folder.
 */
export function isAgentSettings(path: string): boolean {
  const enclosed = `/${path.toLowerCase()}/`;
  return SETTINGS.some((name) => enclosed.includes(`/${name}/`));
}
