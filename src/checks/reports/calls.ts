import type { Output } from './reader.ts';

/** npm, pnpm, Yarn and Bun print a script before they run it. */
const ECHO = /^[>$] (.+)/;

/** Matches a shell line that runs the program, and not one that only mentions it, as `pip install pytest` does. */
const callOf = (program: string) =>
  new RegExp(
    `(?:^|[;&|]|\\b(?:npx|exec|run|yarn|nyc|c8)\\s|\\s-m\\s)\\s*(?:\\w+=\\S*\\s+)*(?:\\S*/)?${program}(?:\\s|$)`,
  );

/** Whether the command, or a package script that it ran, calls the program. */
export function calls({ command, lines }: Output, program: string): boolean {
  const call = callOf(program);
  return [command, ...lines.flatMap((line) => ECHO.exec(line)?.[1] ?? [])].some((line) => call.test(line));
}

/**
 * Whether the program was the last to be called and then printed nothing, or only progress marks. That is all that
 * shows of a runner whose process is ended while it loads the tests.
 */
export function endedSilently({ command, lines }: Output, program: string): boolean {
  const echo = lines.findLastIndex((line) => ECHO.test(line));
  const call = ECHO.exec(lines[echo] ?? '')?.[1] ?? command;
  const isRedirected = />(?!&)|\|(?!\|)/.test(call.replaceAll('||', ';'));
  const isSilent = lines.slice(echo + 1).every((line) => /^[\s.sxXFE]*(\[ *\d+%\])?$/.test(line));
  return callOf(program).test(call) && !isRedirected && isSilent;
}
