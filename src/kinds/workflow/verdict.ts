import { clip } from '../../core/base/text.ts';
import type { CheckpointDecision } from './state.ts';

const MAX_READ_CHARS = 100_000;
const MAX_REASON_CHARS = 8000;

/**
 * Finds the last line of the form `LABEL: word`, or else a first line that starts with the word alone. Markdown is
 * ignored. The reason is the text after the word or, if there is none, the text before that line.
 */
function findLabelledWord(reply: string, label: string, words: string): { word: string; reason: string } | undefined {
  const rows = reply.slice(-MAX_READ_CHARS).trim().split(/\r?\n/);
  const word = String.raw`(${words})(?![a-z\d])[*_\x60"'\]]{0,9}`;
  const named = new RegExp(
    String.raw`^[^a-z]{0,20}(?:final )?${label}[*_\x60\s]{0,9}[:=–—-]\W{0,9}_{0,3}${word}(.*)`,
    'i',
  );
  const bare = new RegExp(String.raw`^[^a-z]{0,20}${word}(?!-[a-z])\s{0,9}($|[:.,!–—-].*)`, 'i');
  const at = rows.findLastIndex((row) => named.test(row));
  const [, found, rest = ''] = (at < 0 ? bare : named).exec(rows[Math.max(at, 0)] ?? '') ?? [];
  if (!found) return undefined;
  const after = [rest.replace(/^[\s:.,!–—-]+/, ''), ...rows.slice(Math.max(at, 0) + 1)].join('\n').trim();
  const reason = after || rows.slice(0, Math.max(at, 0)).join('\n').trim();
  return { word: found.toLowerCase(), reason: clip(reason, MAX_REASON_CHARS) };
}

/** Reads a judge's reply. */
export function readVerdict(reply: string): { accepted: boolean; reason?: string } | undefined {
  const found = findLabelledWord(reply, 'verdict', 'accept|pass|return|fail');
  if (!found) return undefined;
  const accepted = found.word === 'accept' || found.word === 'pass';
  return { accepted, reason: found.reason || undefined };
}

/** Reads a checkpoint's reply. One with no decision in it lets the run continue. */
export function readCheckpointDecision(reply: string): CheckpointDecision {
  const { word, reason = '' } = findLabelledWord(reply, 'decision', 'continue|end|expand') ?? {};
  if (word === 'continue' || word === 'end' || word === 'expand') return { decision: word, reason };
  return { decision: 'continue', reason: clip(reply, MAX_REASON_CHARS), parseNote: 'The reply held no decision.' };
}
