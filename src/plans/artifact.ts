import type { Reply } from '../core/base/outcomes.ts';
import { excessInJson } from '../protocol/json-limits.ts';
import type { PlanNode } from './workflow-schema.ts';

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

/** The widest brackets. Once something opens as JSON does, what lies inside it is only a part, and never the answer. */
function spans(text: string): string[] {
  const from = (at: number) => text.slice(at, text.lastIndexOf(text[at] === '{' ? '}' : ']') + 1) || text.slice(at);
  const opening = text.search(/\{\s*["']|\[\s*(?:[[{"']|-?[\d.]+\s*,)/);
  const closing = opening < 0 ? 0 : opening + from(opening).length;
  return [opening, text.indexOf('{', closing), text.indexOf('[', closing)]
    .flatMap((at) => (at < 0 ? [] : from(at)))
    .sort((a, b) => b.length - a.length);
}

/** The first of the candidates that is JSON, as it was written. The fault is that of the likeliest. */
function jsonIn(candidates: string[]): { json: string; value: unknown } | { fault: string } {
  const faults: string[] = [];
  for (const json of candidates) {
    try {
      return { json, value: JSON.parse(json) };
    } catch (error) {
      faults.push((error as Error).message);
    }
  }
  return { fault: `It is not JSON: ${faults[1] ?? faults[0]}` };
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
  const blocks = fenced(text).slice(0, 20);
  if (!validate && !(blocks.length === 1 && /\.json$/i.test(outputPath))) return { text, errors: [] };
  const found = jsonIn([text, ...blocks, ...(validate ? spans(text) : [])]);
  if ('fault' in found) return { text, errors: validate ? [found.fault] : [] };
  if (!validate) return { text: found.json, errors: [] };
  const excess = excessInJson(found.json);
  return { text: found.json, errors: excess ? [`Its JSON ${excess}.`] : validate(found.value) };
}
