import type { Reply } from '../core/base/outcomes.ts';
import { excessInJson } from '../protocol/json-limits.ts';
import type { PlanNode } from './workflow-schema.ts';

const TOOL_MARKUP = /^<(tool_call|function_calls|invoke|function)\b[^>]*>[\s\S]*<\/\1>$/;

function codeBlocks(text: string): string[] {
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

/**
 * The stretches of a text, from an opening bracket to the last closing one, that may be its JSON, longest first.
 * Brackets inside the first one that opens like JSON are not tried, since they would be only a part of the answer.
 */
function bracketedSpans(text: string): string[] {
  const from = (at: number) => text.slice(at, text.lastIndexOf(text[at] === '{' ? '}' : ']') + 1) || text.slice(at);
  const opening = text.search(/\{\s*["']|\[\s*(?:[[{"']|-?[\d.]+\s*,)/);
  const closing = opening < 0 ? 0 : opening + from(opening).length;
  return [opening, text.indexOf('{', closing), text.indexOf('[', closing)]
    .flatMap((at) => (at < 0 ? [] : from(at)))
    .sort((a, b) => b.length - a.length);
}

/**
 * The first candidate that is JSON. If none is, the error is that of the second, since the first is the whole reply
 * with any prose around the JSON.
 */
function firstJson(candidates: string[]): { json: string; value: unknown } | { fault: string } {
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

/**
 * Checks a reply against its node's contract, and extracts the JSON from it if the contract calls for JSON. `validate`
 * returns the ways in which a value breaks the contract's schema.
 */
export function checkArtifact(
  text: string,
  { outputPath }: PlanNode['contract'],
  validate?: (value: unknown) => string[],
): Reply {
  if (text === '') return { text, errors: ['its reply is empty'] };
  if (TOOL_MARKUP.test(text) && !/\.xml$/i.test(outputPath))
    return { text, errors: ['It is only the markup of a tool call. Reply with the content itself.'] };
  const blocks = codeBlocks(text).slice(0, 20);
  if (!validate && !(blocks.length === 1 && /\.json$/i.test(outputPath))) return { text, errors: [] };
  const found = firstJson([text, ...blocks, ...(validate ? bracketedSpans(text) : [])]);
  if ('fault' in found) return { text, errors: validate ? [found.fault] : [] };
  if (!validate) return { text: found.json, errors: [] };
  const excess = excessInJson(found.json);
  return { text: found.json, errors: excess ? [`Its JSON ${excess}.`] : validate(found.value) };
}
