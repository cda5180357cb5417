import { resolve } from 'node:path';
import { type Git, splitNul } from './git.ts';

/** One line of git's configuration. A key without a value means true. */
export interface ConfigEntry {
  key: string;
  value?: string;
  /** The file that it is in. */
  file?: string;
}

/** Every configuration entry, including those of included files, in the order in which git reads them. */
export async function readConfig(git: Git): Promise<ConfigEntry[]> {
  // The scope is needed to leave out the settings on our own command line.
  const parts = splitNul(await git.run(['config', '--list', '--show-scope', '--show-origin', '-z'])).values();
  const entries: ConfigEntry[] = [];
  for (const scope of parts) {
    const file = resolve(git.cwd, parts.next().value?.replace(/^file:/, '') ?? '');
    const [, key = '', value] = /^([^\n]*)(?:\n(.*))?$/s.exec(parts.next().value ?? '') ?? [];
    if (scope !== 'command') entries.push({ key, value, file });
  }
  return entries;
}

export function isEnabled(entries: ConfigEntry[], key: string): boolean {
  const entry = entries.findLast((each) => each.key === key);
  return entry !== undefined && !/^(false|no|off|0|)$/i.test(entry.value ?? 'true');
}

function valuesByKey(entries: ConfigEntry[]): Map<string, string> {
  const values = new Map<string, string>();
  for (const { key, value } of entries) values.set(key, `${values.get(key) ?? ''}${JSON.stringify(value ?? null)}`);
  return values;
}

/** The entries of each key whose values in `others` are not the same. */
export function entriesThatDiffer(entries: ConfigEntry[], others: ConfigEntry[]): ConfigEntry[] {
  const [mine, theirs] = [valuesByKey(entries), valuesByKey(others)];
  return entries.filter(({ key }) => mine.get(key) !== theirs.get(key));
}

const quoted = (text: string) => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

/** The text of a configuration file. */
export function formatConfig(entries: ConfigEntry[]): string {
  const lines = entries.map(({ key, value }) => {
    const [, section, subsection, name] = /^([^.]+)\.(?:(.*)\.)?([^.]+)$/.exec(key) ?? [];
    const heading = subsection === undefined ? section : `${section} ${quoted(subsection)}`;
    return `[${heading}]\n\t${name}${value === undefined ? '' : ` = ${quoted(value)}`}\n`;
  });
  return lines.join('');
}
