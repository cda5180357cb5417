// Turns what Claude Code passes to the mod's hooks into events for the pane.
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
import type { PaneEvent } from './pane.js';

const EDIT_TOOLS = ['Edit', 'MultiEdit', 'NotebookEdit', 'Write'];
const FILE_TOOLS = [...EDIT_TOOLS, 'Read', 'Glob', 'Grep'];
const SHELL_TOOLS = ['Bash', 'PowerShell'];
/** A tool call is described by the first of these arguments that it has. */
const SUBJECT_KEYS = [
  'command',
  'file_path',
  'notebook_path',
  'pattern',
  'url',
  'query',
  'description',
  'skill',
  'path',
];
/** A call that a person or the classifier refused comes back as an error. Only its text shows that it was refused. */
const REFUSAL_TEXT =
  /^(?:<\w+>|Error: )?(?:The user doesn't want to|Permission (?:for this|to use) .*denied|Auto mode could not|Claude requested permissions? to|\[Request interrupted)/;
const VERDICTS = { allow: 'rule', ask: 'pending', deny: 'denied' } as const;
const ENDINGS = { answer: 'done', aborted: 'stopped', refusal: 'failed', error: 'failed' } as const;

function stringField(value: unknown, key: string): string | undefined {
  const field: unknown = typeof value === 'object' && value !== null ? Reflect.get(value, key) : undefined;
  return typeof field === 'string' ? field : undefined;
}

function describeCall(tool: string, input: unknown, cwd: string): string {
  const subject = SUBJECT_KEYS.map((key) => stringField(input, key)).find(Boolean) ?? '';
  return `${tool} ${cwd && subject.startsWith(`${cwd}/`) ? subject.slice(cwd.length + 1) : subject}`;
}

export const fromSessionUsage = ({ context, cost, rateLimits }: Omit<SessionUsage, 'startedAt'>): PaneEvent => ({
  is: 'metrics',
  context: context.tokens === undefined ? undefined : { used: context.tokens, size: context.window },
  cost: cost && { costUsd: cost.usd, estimatedUsd: 0 },
  limits: rateLimits,
});

export function fromModelResponse(agentId: string | undefined, result: TurnStepResult | undefined): PaneEvent {
  const { usage, stopReason } = result ?? {};
  const context = usage
    ? usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens
    : undefined;
  return { is: 'usage', agentId, context, output: usage?.output_tokens, maxTokens: stopReason === 'max_tokens' };
}

export const fromTurnEnd = ({ agentId, reason, answer }: TurnCompleteInput): PaneEvent[] => [
  {
    is: 'note',
    agentId,
    text: reason === 'answer' ? 'Finished' : `Ended: ${reason}`,
    tone: reason === 'answer' ? 'good' : 'bad',
    error: ENDINGS[reason] === 'failed',
  },
  { is: 'end', agentId, ending: ENDINGS[reason], words: answer },
];

function familyOf(tool: string): 'file' | 'shell' | 'other' {
  if (FILE_TOOLS.includes(tool)) return 'file';
  return SHELL_TOOLS.includes(tool) ? 'shell' : 'other';
}

/** A check without an id is ignored, since it is a query by another plugin and belongs to no tool call. */
export function fromToolCheck(check: ToolCheckInput, { decision }: ToolCheckResult, cwd: string): PaneEvent[] {
  const { tool, input, tool_use_id: id, agentId } = check;
  if (!id) return [];
  const what = describeCall(tool, input, cwd);
  return [{ is: 'check', id, agentId, family: familyOf(tool), what, verdict: VERDICTS[decision] }];
}

/** A call without a result was interrupted, and counts as refused. */
export function fromToolCall(
  call: { tool: string; tool_use_id: string; agentId?: string },
  result: ToolCallResult | undefined,
  cwd: string,
): PaneEvent[] {
  const { tool, tool_use_id: id, agentId } = call;
  const refused =
    !result || result.deny !== undefined || (result.isError === true && REFUSAL_TEXT.test(result.text ?? ''));
  const failed = refused || result.isError === true;
  return [
    { is: 'answer', id, allowed: !refused },
    { is: 'tool', id, agentId, what: describeCall(tool, call, cwd), edit: EDIT_TOOLS.includes(tool), failed },
  ];
}

export function fromAgentSpawn(
  spawn: AgentSpawnInput,
  { agentId, model }: AgentSpawnResult,
  architectPattern: RegExp,
): PaneEvent[] {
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
      architect: [type, spawn.name ?? type].some((word) => architectPattern.test(word)),
    },
    { is: 'note', agentId, text: `Started as ${type}` },
  ];
}

/**
 * Claude Code does not report an advisor that runs at the API as an agent. Its start is one block of a response, and
 * its result is a later block.
 */
export const fromAdvisorBlocks = ({ message }: SessionAppendInput, architectPattern: RegExp): PaneEvent[] =>
  message.content.flatMap((block): PaneEvent[] => {
    const [id, name = '', resultOf] = ['id', 'name', 'tool_use_id'].map((key) => stringField(block, key));
    if (block.type === 'server_tool_use' && id && architectPattern.test(name))
      return [{ is: 'spawn', agentId: id, name, type: name, task: name, architect: true, inline: true }];
    if (!block.type.endsWith('_tool_result') || !resultOf) return [];
    const content: unknown = Reflect.get(block, 'content');
    const error = stringField(content, 'error_code');
    return [
      { is: 'end', agentId: resultOf, ending: error ? 'failed' : 'done', words: stringField(content, 'text') ?? error },
    ];
  });
