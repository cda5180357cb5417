import type {
  AgentSpawnInput,
  AgentSpawnResult,
  SessionAppendInput,
  SessionUsage,
  ToolCallResult,
  ToolCheckInput,
  ToolCheckResult,
  TurnCompleteInput,
  TurnStepResult,
} from 'claude-code';
import type { Signal } from './pane.js';

const EDITS = ['Edit', 'MultiEdit', 'NotebookEdit', 'Write'];
const FILES = [...EDITS, 'Read', 'Glob', 'Grep'];
const SHELLS = ['Bash', 'PowerShell'];
/** The arguments that say most about a call, the best first. */
const SUBJECTS = ['command', 'file_path', 'notebook_path', 'pattern', 'url', 'query', 'description', 'skill', 'path'];
/** Only its text tells a call that a person or the classifier refused from one that failed. */
const REFUSED =
  /^(?:<\w+>|Error: )?(?:The user doesn't want to|Permission (?:for this|to use) .*denied|Auto mode could not|Claude requested permissions? to|\[Request interrupted)/;
const VERDICTS = { allow: 'rule', ask: 'pending', deny: 'denied' } as const;
const ENDINGS = { answer: 'done', aborted: 'stopped', refusal: 'failed', error: 'failed' } as const;

function textAt(value: unknown, key: string): string | undefined {
  const field: unknown = typeof value === 'object' && value !== null ? Reflect.get(value, key) : undefined;
  return typeof field === 'string' ? field : undefined;
}

function described(tool: string, input: unknown, cwd: string): string {
  const subject = SUBJECTS.map((key) => textAt(input, key)).find(Boolean) ?? '';
  return `${tool} ${cwd && subject.startsWith(`${cwd}/`) ? subject.slice(cwd.length + 1) : subject}`;
}

export const measured = ({ context, cost, rateLimits }: Omit<SessionUsage, 'startedAt'>): Signal => ({
  is: 'gauges',
  context: context.tokens === undefined ? undefined : { used: context.tokens, size: context.window },
  cost: cost && { costUsd: cost.usd, estimatedUsd: 0 },
  limits: rateLimits,
});

export function answered(agentId: string | undefined, result: TurnStepResult | undefined): Signal {
  const { usage, stopReason } = result ?? {};
  const context = usage
    ? usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens
    : undefined;
  return { is: 'usage', agentId, context, output: usage?.output_tokens, maxTokens: stopReason === 'max_tokens' };
}

export const completed = ({ agentId, reason, answer }: TurnCompleteInput): Signal[] => [
  {
    is: 'note',
    agentId,
    text: reason === 'answer' ? 'Finished' : `Ended: ${reason}`,
    tone: reason === 'answer' ? 'good' : 'bad',
    error: ENDINGS[reason] === 'failed',
  },
  { is: 'end', agentId, ending: ENDINGS[reason], words: answer },
];

/** A check with no id is another plugin's question, and no call. */
export function checked(check: ToolCheckInput, { decision }: ToolCheckResult, cwd: string): Signal[] {
  const { tool, input, tool_use_id: id, agentId } = check;
  const family = FILES.includes(tool) ? 'file' : SHELLS.includes(tool) ? 'shell' : 'other';
  return id
    ? [{ is: 'check', id, agentId, family, what: described(tool, input, cwd), verdict: VERDICTS[decision] }]
    : [];
}

/** A call with no result was cut short. */
export function called(
  call: { tool: string; tool_use_id: string; agentId?: string },
  result: ToolCallResult | undefined,
  cwd: string,
): Signal[] {
  const { tool, tool_use_id: id, agentId } = call;
  const refused = !result || result.deny !== undefined || (result.isError === true && REFUSED.test(result.text ?? ''));
  const failed = refused || result.isError === true;
  return [
    { is: 'answer', id, allowed: !refused },
    { is: 'tool', id, agentId, what: described(tool, call, cwd), edit: EDITS.includes(tool), failed },
  ];
}

export function spawned(spawn: AgentSpawnInput, { agentId, model }: AgentSpawnResult, architects: RegExp): Signal[] {
  const { subagentType: type, description: task, name = task } = spawn;
  if (agentId === undefined) return [];
  return [
    {
      is: 'spawn',
      agentId,
      name,
      type,
      task,
      model,
      architect: [type, spawn.name ?? type].some((word) => architects.test(word)),
    },
    { is: 'note', agentId, text: `Started as ${type}` },
  ];
}

/** An advisor that runs at the API is no agent: it is a block in the response, and later one with its result. */
export const consulted = ({ message }: SessionAppendInput, architects: RegExp): Signal[] =>
  message.content.flatMap((block): Signal[] => {
    const [id, name = '', of] = ['id', 'name', 'tool_use_id'].map((key) => textAt(block, key));
    if (block.type === 'server_tool_use' && id && architects.test(name))
      return [{ is: 'spawn', agentId: id, name, type: name, task: name, architect: true, inline: true }];
    if (!block.type.endsWith('_tool_result') || !of) return [];
    const content: unknown = Reflect.get(block, 'content');
    const error = textAt(content, 'error_code');
    return [{ is: 'end', agentId: of, ending: error ? 'failed' : 'done', words: textAt(content, 'text') ?? error }];
  });
