import { parse as parseToml } from 'smol-toml';
import { type Document, isScalar, parseAllDocuments, visit } from 'yaml';
import { type Additions, type Edits, mergeLines } from './lines.ts';
import { Doubt, mapSides, type Sides } from './sides.ts';
import { checkMerged } from './values.ts';

// Merges YAML and TOML by key. Their lines are merged, which keeps the layout, and the result counts only if it reads
// as the merge of the sides' values.

/** The parser's own check compares each key with all those before it, which takes minutes for a large mapping. */
function checkUniqueKeys(document: Document): void {
  visit(document, {
    Map(_, { items }) {
      const keys = new Set(items.map(({ key }) => (isScalar(key) ? key.value : key)));
      if (keys.size < items.length) throw new Error('A key comes twice in one mapping.');
    },
  });
}

function parseYaml(text: string): unknown {
  const documents = Array.from(parseAllDocuments(text, { logLevel: 'silent', uniqueKeys: false }), (document) => {
    if (document.errors[0]) throw document.errors[0];
    checkUniqueKeys(document);
    return document.toJS();
  });
  // This throws if an alias makes a value hold itself.
  JSON.stringify(documents);
  return { ...documents };
}

const PARSERS = { yaml: parseYaml, toml: parseToml };

function read(format: keyof typeof PARSERS, text: string): unknown {
  try {
    return PARSERS[format](Buffer.from(text, 'latin1').toString());
  } catch (cause) {
    throw new Doubt(`it is not valid ${format}`, { cause });
  }
}

function withoutSharedStart({ landed, task }: Additions): string[] {
  const start = task.findIndex((line, i) => line !== landed[i]);
  return start < 0 ? landed : [...landed, ...task.slice(start)];
}

/** The ways to join two additions, in the order in which they are tried. The later ones keep shared lines once. */
const JOINS: ((additions: Additions) => string[])[] = [
  ({ landed, task }) => [...landed, ...task],
  withoutSharedStart,
  ({ landed, task }) => [...landed, ...task.filter((line) => /^\s*(#|$)/.test(line) || !landed.includes(line))],
];

/** The texts hold one byte in each character. */
export function mergeKeyedLines(format: keyof typeof PARSERS, texts: Sides<string>, edits: Edits): string {
  const values = mapSides(texts, (text) => read(format, text));
  let doubt: unknown;
  for (const join of JOINS) {
    try {
      const merged = mergeLines(edits, { join, allowsNeighbours: true });
      checkMerged(read(format, merged), values);
      return merged;
    } catch (error) {
      if (!(error instanceof Doubt)) throw error;
      doubt = error;
    }
  }
  throw doubt;
}
