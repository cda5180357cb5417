import { clip } from '../../core/base/text.ts';
import type { Ruling } from './state.ts';

const READ_CHARS = 100_000;
const REASON_CHARS = 8000;
const LEAST_REASON = 12;

/** Finds the last line `LABEL: word`, or else a first line that opens with the word alone. Markdown is ignored. */
function labelled(reply: string, label: string, words: string): { word: string; reason: string } | undefined {
  const rows = reply.slice(-READ_CHARS).trim().split(/\r?\n/);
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
  return { word: found.toLowerCase(), reason: clip(reason, REASON_CHARS) };
}

/** A judge's reply. An objection has no `reason` unless it gives one that a writer could act on. */
export function readVerdict(reply: string): { accepted: boolean; reason?: string } | undefined {
  const found = labelled(reply, 'verdict', 'accept|pass|return|fail');
  if (!found) return undefined;
  const accepted = found.word === 'accept' || found.word === 'pass';
  return { accepted, reason: found.reason.length < LEAST_REASON ? undefined : found.reason };
}

export function readRuling(reply: string): Ruling {
  const { word, reason = '' } = labelled(reply, 'decision', 'continue|end|expand') ?? {};
  if (word === 'continue' || word === 'end' || word === 'expand') return { decision: word, reason };
  return { decision: 'continue', reason: clip(reply, REASON_CHARS), parseNote: 'The reply held no decision.' };
}
