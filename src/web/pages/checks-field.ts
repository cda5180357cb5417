import { itemsOf } from '../ui/items.ts';

export const hasSeveralLines = (check: string): boolean => itemsOf(check).length > 1;

/** The commands in the field for checks: one for each line, except where lines make up one of the `known` checks. */
export function checksIn(text: string, known: readonly string[] = []): string[] {
  const lines = itemsOf(text);
  const checks: string[] = [];
  while (lines.length > 0) {
    const whole = known.filter(hasSeveralLines).find((check) => itemsOf(check).every((line, i) => line === lines[i]));
    const [line = ''] = lines.splice(0, whole ? itemsOf(whole).length : 1);
    checks.push(whole ?? line);
  }
  return checks;
}
