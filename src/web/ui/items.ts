/** The entries of a list that was typed into one field, trimmed and without the empty ones. */
export const itemsOf = (text: string, separator = '\n'): string[] =>
  text.split(separator).flatMap((item) => item.trim() || []);
