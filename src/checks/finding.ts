/** One thing that detection found in a project. */
export interface Finding {
  /** `skipped` is a command that looks like a check but cannot serve as one. */
  kind: 'check' | 'setup' | 'skipped';
  command: string;
  /** Why, in words for the user: usually the file that suggests the command. */
  reason: string;
}

export const check = (command: string, reason: string): Finding => ({ kind: 'check', command, reason });
export const setup = (command: string, reason: string): Finding => ({ kind: 'setup', command, reason });
export const skipped = (command: string, reason: string): Finding => ({ kind: 'skipped', command, reason });

/** Whether a name from the repository can stand in a command without quotes, in `sh` and in `cmd.exe`. */
export const isPlainWord = (word: string): boolean => /^[\w./][\w./+-]*$/.test(word);
