import { stripVTControlCharacters, styleText } from 'node:util';

/**
 * Removes escape sequences, control characters and text-direction overrides, so that text from agents, repositories and
 * users can't move the cursor or recolour the terminal.
 */
export const stripControls = (text: string): string =>
  stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '');

export const hasColor = (stream: NodeJS.WriteStream): boolean => stream.isTTY === true && stream.hasColors();

export type Paint = (style: Parameters<typeof styleText>[0], text: string) => string;

export const paintFor =
  (stream: NodeJS.WriteStream): Paint =>
  (style, text) =>
    hasColor(stream) ? styleText(style, text, { validateStream: false }) : text;

/** Prints a line on stdout as it is. Text that is not ours must go through `stripControls` first. */
export function say(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** Prints progress or a remark on stderr, so that stdout holds only the result. */
export function note(text: string): void {
  process.stderr.write(`${stripControls(text)}\n`);
}

export interface JsonFlag {
  json?: boolean;
}

/** Prints a result: as one JSON document, or as the text for people. */
export function printResult({ json }: JsonFlag, document: unknown, text: string): void {
  say(json ? JSON.stringify(document, null, 2) : stripControls(text));
}
