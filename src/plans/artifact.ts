import type { PlanNode } from '../core/workflow/plan.ts';
import type { Reply } from '../core/workflow/workflow.ts';

const TOOL_MARKUP = /^<(tool_call|function_calls|invoke|function)\b[^>]*>[\s\S]*<\/\1>$/;

function fenced(text: string): string[] {
  const blocks: string[] = [];
  let open: string[] | undefined;
  for (const row of text.split(/\r?\n/)) {
    if (/^\s{0,8}(?:```|~~~)/.test(row)) {
      if (open) blocks.push(open.join('\n').trim());
      open = open ? undefined : [];
    } else open?.push(row);
  }
  return blocks;
}

function spans(text: string): string[] {
  const between = (open: string, close: string) => text.slice(text.indexOf(open), text.lastIndexOf(close) + 1);
  return [between('{', '}'), between('[', ']')].sort((a, b) => b.length - a.length);
}

/** The JSON in a reply, as it was written: the whole text, else a code fence, else the widest brackets. */
function jsonIn(text: string): { json: string; value: unknown } | { fault: string } {
  const blocks = fenced(text).slice(0, 20);
  const faults = new Map<string, string>();
  for (const json of [text, ...blocks, ...spans(text)]) {
    try {
      return { json, value: JSON.parse(json) };
    } catch (error) {
      faults.set(json, (error as Error).message);
    }
  }
  return { fault: `It is not JSON: ${faults.get(blocks[0] ?? text)}` };
}

/** Holds a reply to its contract. `validate` gives what is wrong with a value by the schema. */
export function examine(
  text: string,
  { outputPath }: PlanNode['contract'],
  validate?: (value: unknown) => string[],
): Reply {
  if (text === '') return { text, errors: ['its reply is empty'] };
  if (TOOL_MARKUP.test(text) && !/\.xml$/i.test(outputPath))
    return { text, errors: ['It is only the markup of a tool call. Reply with the content itself.'] };
  if (!validate && !(fenced(text).length > 0 && /\.json$/i.test(outputPath))) return { text, errors: [] };
  const found = jsonIn(text);
  if ('fault' in found) return { text, errors: validate ? [found.fault] : [] };
  return { text: found.json, errors: validate?.(found.value) ?? [] };
}
