const linesOf = (text: string) => text.split('\n').flatMap((line) => line.trim() || []);

export const hasSeveralLines = (check: string): boolean => linesOf(check).length > 1;

/** The commands in the field for checks: one for each line, except where lines make up one of the `known` checks. */
export function checksIn(text: string, known: readonly string[] = []): string[] {
  const lines = linesOf(text);
  const checks: string[] = [];
  while (lines.length > 0) {
    const whole = known.filter(hasSeveralLines).find((check) => linesOf(check).every((line, i) => line === lines[i]));
    const [line = ''] = lines.splice(0, whole ? linesOf(whole).length : 1);
    checks.push(whole ?? line);
  }
  return checks;
}
