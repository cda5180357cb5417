// Finds the names that a piece of code defines. It knows no grammar, only forms that many languages share, and errs
// towards finding a name: two additions with a name in common go to the author.

/** A quote with a letter after it closes nothing. It is an apostrophe, or starts a lifetime in Rust. */
const STRINGS = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'(?!\w)/g;
const IMPORT = /^(?:import\b|from \S+ import\b|export (?:type )?[{*]|(?:pub(?:\(\w+\))? )?use |using )/;
const DESTRUCTURING = /^(?:export )?(?:const|let|var) ([{[][^=]*)=/;
/** In `a as b, c.d`, these are `b` and `d`. */
const BOUND_NAME = /[\w$]+(?=\s*(?:[,;)}\]]|\sfrom\b|$))/g;
const NOT_NAMES = new Set(['import', 'from', '_', 'self']);

/** The first of these that matches the start of an item gives its name. */
const DEFINITIONS = [
  /^export (default)\b/,
  /^(?:it|test|describe|context)(?:\.\w+)*[( ]\s*(['"`].*?['"`])/,
  /^func (?:\([^)]*\) )?(\w+)/,
  /^(?:[\w()]+ )*(?:function\*?|class|def|fn|fun|interface|type|enum|struct|trait|mod|module|namespace) ([\w$.]+)/,
  /^(?:[\w()]+ )*(?:const|let|var|val) (?:mut )?([\w$]+)/,
  /^(?:#define|macro_rules!) (\w+)/,
  /^(case .+?|default):/,
  // A key or a variable with its value, or a dependency with its version.
  /^(?:[\w<>[\]]+ )*['"]?([\w$@./-]+)['"]?(?:\[[\w,-]*\])?\s*(?:\??:(?!:)|[:?+~!]?=|[<>]=?\s*\d| v\d)/,
  // A method, or a function in the style of C.
  /^(?!(?:if|for|while|switch|catch)\b)(?:[\w<>[\],*&:]+ )*[*&#]?([\w$]+)\s*\((?!.*(?:=>|function)).*\{$/,
  // A call that registers something under a name, such as a route.
  /^([\w$.]+\(['"].*?['"]),/,
  /<artifactId>(.+?)</,
  /^<\w[^>]*\b(?:name|id|key|Include)="(.+?)"/,
  // An entry of a list.
  /^([^\n]+),$/,
  /^("[^"\n]+"|[\w./*-]+)$/,
];

function boundNames(text: string): string[] {
  const bare = text.replace(/\s(?:#|\/\/).*/g, '').replace(STRINGS, '');
  return bare.trim().match(BOUND_NAME) ?? [];
}

/** `item` is one import, definition, entry or statement, without its indentation and the comments above it. */
export function namesIn(item: string): string[] {
  // An import that binds no name is still the same import when it comes twice.
  if (IMPORT.test(item)) return [item, ...boundNames(item).filter((name) => !NOT_NAMES.has(name))];
  const pattern = DESTRUCTURING.exec(item)?.[1];
  if (pattern) return boundNames(pattern);
  const [firstLine = ''] = item.split(/\r?\n/, 1);
  for (const definition of DEFINITIONS) {
    const name = definition.exec(item.startsWith('<') ? item : firstLine.trimEnd())?.[1];
    if (name) return [name];
  }
  return [];
}

/** Whether every bracket outside strings and line comments is closed, and none is closed before it is opened. */
export function isBalanced(text: string): boolean {
  const code = text.replace(STRINGS, '').replace(/(?:^|\s)(?:#|\/\/) .*/g, '');
  let depth = 0;
  for (const [bracket] of code.matchAll(/[()[\]{}]/g)) {
    depth += '([{'.includes(bracket) ? 1 : -1;
    if (depth < 0) return false;
  }
  return depth === 0;
}
