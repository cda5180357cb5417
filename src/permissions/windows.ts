import { type PathContext, UNKNOWN } from './paths.ts';

// On Windows a request does not say whether its command is for PowerShell, cmd.exe or Git Bash, and we parse only Bash.
// So a command counts as understood only where the three would read it alike.

export const isOnWindows = ({ root }: PathContext): boolean => /^(?:[a-z]:[\\/]|\\\\)/i.test(root);

/** The command as Bash reads it, and as the others do, for which a backslash separates folders and escapes nothing. */
export const windowsReadings = (command: string): string[] => [...new Set([command, command.replaceAll('\\', '/')])];

/** PowerShell's escape character, its drive variables and its typographic quotes, and the variables of cmd.exe. */
const FOREIGN_ANYWHERE = /`|\$\{?\w+:|[\u2018-\u201e]|%\w{2,}(?::[^%\s]*)?%/;
/** Script blocks and subexpressions, which run commands, and the escape character of cmd.exe. */
const FOREIGN_UNQUOTED = /[{(^]/;
/** A list such as `a,b`, a parameter with its value attached, or a drive such as `HKCU:` or `D:file`. */
const FOREIGN_PATH = /,|^-\w+:|^[a-z]{2,}:|^[a-z]:(?!\/)/i;
/** PowerShell's aliases for the cmdlets that change files. They take its syntax, not that of the Unix programs. */
const FILE_ALIASES = /^(?:rm|rmdir|mkdir|cp|mv|tee)$/;

/** Whether PowerShell or cmd.exe may do something with a command that its `calls`, read as Bash, don't show. */
export function hasWindowsSyntax(command: string, calls: string[][]): boolean {
  if (FOREIGN_ANYWHERE.test(command) || FOREIGN_UNQUOTED.test(command.replace(/"[^"]*"|'[^']*'/g, ''))) return true;
  return calls.some(
    ([program = '', ...args]) => FILE_ALIASES.test(program) && args.some((word) => FOREIGN_PATH.test(word)),
  );
}

/** The script that `powershell`, `pwsh` or `cmd` is given on its command line, if any. */
export function windowsScript(program: string, args: string[]): string | undefined {
  if (!/^(?:powershell|pwsh|cmd)$/i.test(program)) return undefined;
  const at = args.findIndex((word) => /^(?:[-/]c(?:ommand)?|\/k)$/i.test(word));
  if (at >= 0)
    return args
      .slice(at + 1)
      .join(' ')
      .replaceAll('\\', '/');
  return args.some((word) => /^[-/]e(?:c|nc\w*)?$/i.test(word)) ? UNKNOWN : undefined;
}
