import type { RequestPermissionResponse } from '@agentclientprotocol/sdk/unstable';
import type { PermissionRequest } from '../../permissions/request.ts';
import { MAX_COMMAND_LENGTH } from '../../permissions/shell.ts';
import type { MessagePattern, Provider } from '../../protocol/provider.ts';
import { asText, matchesPattern, valueAt } from '../message-patterns.ts';
import type { PermissionParams, ToolCall } from './messages.ts';

const KINDS = new Map<unknown, PermissionRequest['kind']>([
  ['read', 'read'],
  ['search', 'read'],
  ['edit', 'edit'],
  ['delete', 'edit'],
  ['move', 'edit'],
  ['execute', 'execute'],
  ['fetch', 'fetch'],
]);

const PATH_KEYS = ['file_path', 'filePath', 'filepath', 'fileName', 'notebook_path', 'path', 'source', 'destination'];

/** The ways in which agents commonly name an MCP tool. They are tried in addition to the provider's own `crewCalls`. */
const USUAL_CALLS: MessagePattern[] = [
  'mcp__crew__{tool}',
  'mcp_crew_{tool}',
  'mcp.crew.{tool}',
  'crew_{tool}',
  'crew-{tool}',
  'crew/{tool}',
  'crew: {tool}',
  '{tool} (crew MCP Server)',
].flatMap((name): MessagePattern[] => [
  { kind: 'other', name },
  { kind: 'other', title: name },
]);

const textsAt = (input: unknown, keys: string[]): string[] =>
  keys.flatMap((key) => valueAt(input, key)).filter((value): value is string => typeof value === 'string' && !!value);

const quoted = (word: string) => (/^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

/** Only a system shell is unwrapped, since a program such as `./bash` could do anything. */
const SHELL = '(?:(?:/usr(?:/local)?|/opt/homebrew)?/bin/)?(?:ba|z|da)?sh -(?:lc|c)';
/** A single word in which nothing would be expanded. */
const WORD = String.raw`(?:'[^']*'|"(?:[^"\\$\x60]|\\.)*"|\\.|[\w./+:@\]-])+`;
const WRAPPED = new RegExp(`^${SHELL} (${WORD})$`, 's');
const ONE_WORD = new RegExp(`^${WORD}$`, 's');

const unquoted = (word: string) =>
  word.replace(/'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs, (_, single?: string, double?: string, escaped?: string) => {
    return single ?? double?.replace(/\\(["\\$`])|\\\n/g, '$1') ?? (escaped === '\n' ? '' : (escaped ?? ''));
  });

function commandOf(input: unknown): string | undefined {
  const given = valueAt(input, 'command') ?? valueAt(input, 'cmd');
  const line = Array.isArray(given) ? given.map((word) => quoted(asText(word))).join(' ') : given;
  if (typeof line !== 'string') return undefined;
  // The policy does not analyse a command of this length, and the pattern could overflow the stack on it.
  if (line.length > MAX_COMMAND_LENGTH) return line;
  const inner = WRAPPED.exec(line)?.[1];
  return inner === undefined ? line : unquoted(inner);
}

/**
 * Codex's adapter takes off `bash -lc`, and the script's quotes too if they are all of one kind. It leaves those of a
 * script such as `"echo 'a' "'$HOME'`. One pair of quotes around the whole is the script's own.
 */
function withoutMixedQuotes(command: string): string {
  if (command.length > MAX_COMMAND_LENGTH || /^(?:'[^']*'|"[^"]*")$/.test(command)) return command;
  return ONE_WORD.test(command) ? unquoted(command) : command;
}

const namedPaths = ({ locations = [], content = [] }: ToolCall): string[] => [
  ...locations.map(({ path }) => path),
  ...content.flatMap(({ type, path }) => (type === 'diff' && path ? [path] : [])),
];

/**
 * Whether a call is to one of the crew's tools. A model chooses the titles of its commands and edits, so a call that
 * has a command or a path is never recognised by its title.
 */
export function isCrewCall(call: ToolCall, { crewCalls = [] }: Provider, tools: string[]): boolean {
  const hasCommandOrPath = commandOf(call.rawInput) !== undefined || namedPaths(call).length > 0;
  const normalized = { ...call, kind: call.kind ?? 'other', title: call.name ?? call.title };
  const patterns = [...crewCalls, ...(hasCommandOrPath ? [] : USUAL_CALLS)];
  return tools.some((tool) => patterns.some((pattern) => matchesPattern(normalized, pattern, { tool })));
}

/** Gemini names a command's folder only in a note for people: `[in src] (Runs the tests)`. */
const folderInNote = ({ content }: ToolCall): string | undefined =>
  /^\[in (.+?)\](?: \(| \[background\]$|$)/.exec(content?.[0]?.content?.text ?? '')?.[1];

export function requestOf(call: ToolCall, { quotesScripts }: Pick<Provider, 'quotesScripts'> = {}): PermissionRequest {
  const { rawInput } = call;
  const kind = KINDS.get(call.kind) ?? 'other';
  const title = call.title ?? call.name ?? 'An unnamed tool call';
  const inputPaths = kind === 'read' || kind === 'edit' ? textsAt(rawInput, PATH_KEYS) : [];
  const request = { kind, title, paths: [...new Set([...namedPaths(call), ...inputPaths])] };
  if (kind === 'fetch') return { ...request, url: textsAt(rawInput, ['url'])[0] };
  if (kind !== 'execute') return request;
  // With no input at all, the title is the command. With input but no command, it is some other tool.
  const command = commandOf(rawInput ?? { command: call.title });
  if (command === undefined) return { ...request, kind: 'other' };
  const cwd = rawInput ? textsAt(rawInput, ['cwd', 'workdir', 'dir_path'])[0] : folderInNote(call);
  return { ...request, command: quotesScripts ? withoutMixedQuotes(command) : command, cwd };
}

export const CANCELLED_RESPONSE: RequestPermissionResponse = { outcome: { outcome: 'cancelled' } };

/**
 * Selects the option that answers only this once. After "always" the agent would stop asking, and might write that into
 * the user's own settings.
 */
export function replyTo({ options }: PermissionParams, allowed: boolean): RequestPermissionResponse {
  const option = options.find(({ kind }) => kind === (allowed ? 'allow_once' : 'reject_once'));
  return option ? { outcome: { outcome: 'selected', optionId: option.optionId } } : CANCELLED_RESPONSE;
}
