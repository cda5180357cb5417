import { parse, TomlError } from 'smol-toml';

/** A file that is not valid TOML gives an empty table. The tool that owns the file reports the fault when it runs. */
export function tomlIn(text: string): Record<string, unknown> {
  try {
    return parse(text, { integersAsBigInt: 'asNeeded' });
  } catch (error) {
    if (error instanceof TomlError) return {};
    throw error;
  }
}
