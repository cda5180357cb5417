import { stripVTControlCharacters, styleText } from 'node:util';

/** Text from agents, repositories and users must not move the cursor or recolour the terminal. */
export const inert = (text: string): string =>
  stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '');

export const hasColor = (stream: NodeJS.WriteStream): boolean => stream.isTTY === true && stream.hasColors();

export type Paint = (style: Parameters<typeof styleText>[0], text: string) => string;

export const paintFor =
  (stream: NodeJS.WriteStream): Paint =>
  (style, text) =>
    hasColor(stream) ? styleText(style, text, { validateStream: false }) : text;

export function say(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** Progress and remarks, which stay out of the result on stdout. */
export function note(text: string): void {
  process.stderr.write(`${inert(text)}\n`);
}

export interface JsonFlag {
  json?: boolean;
}

/** Prints a result: as one JSON document, or as the text for people. */
export function answer({ json }: JsonFlag, document: unknown, text: string): void {
  say(json ? JSON.stringify(document, null, 2) : inert(text));
}
