import { check, type Finding, skipped } from '../finding.ts';
import type { Folder } from '../folder.ts';
import { hazardIn } from '../hazards.ts';

/** In `rule`, the first group holds the names, the second what they depend on and the third the commands. */
const RUNNERS = [
  {
    program: 'make',
    noun: 'target',
    file: ({ has }: Folder) => ['GNUmakefile', 'makefile', 'Makefile'].find(has),
    rule: /^([^\s:=#][^:=#\n]*)::?(?![:=])([^=\n]*(?:[;#].*)?)$((?:\n(?:\t.*|#.*|$))*)/gm,
  },
  {
    program: 'just',
    noun: 'recipe',
    file: ({ files }: Folder) => files.find((path) => /^\.?justfile$/i.test(path)),
    // Only recipes that can be called without arguments: each parameter has a default, or takes any number.
    rule: /^@?([\w-]+)(?: +(?:\*\$?[\w-]+|[+$]*[\w-]+=(?:'[^'\n]*'|"[^"\n]*"|[\w-]+)))* *:(?!=)(.*)((?:\n(?:[ \t].*|$))*)/gm,
  },
];

type Rules = Map<string, { needs: string[]; text: string }>;

function rulesIn(text: string, pattern: RegExp): Rules {
  const rules: Rules = new Map();
  for (const [, names = '', header = '', body = ''] of text.replaceAll('\\\n', ' ').matchAll(pattern)) {
    const needs = header.replace(/#.*/, '');
    for (const name of names.trim().split(/\s+/)) {
      const earlier = rules.get(name) ?? { needs: [], text: '' };
      rules.set(name, {
        needs: [...earlier.needs, ...(needs.match(/[\w./-]+/g) ?? [])],
        text: `${earlier.text}\n${/;(.*)/.exec(needs)?.[1] ?? ''}${body.replace(/^\s*#.*/gm, '')}`,
      });
    }
  }
  return rules;
}

/** The commands of a rule and of all that it depends on. */
function commandsOf(rules: Rules, name: string): string {
  const reached = new Set([name]);
  for (const each of reached) for (const need of rules.get(each)?.needs ?? []) reached.add(need);
  return [...reached].map((each) => rules.get(each)?.text ?? '').join('\n');
}

/** The first `test` or `check` of Make or just that can serve as a check. */
export async function taskRunner(folder: Folder): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const { program, noun, file, rule } of RUNNERS) {
    const path = file(folder);
    if (!path) continue;
    const rules = rulesIn(await folder.read(path), rule);
    for (const name of ['test', 'check'].filter((each) => rules.has(each))) {
      const source = `the ${noun} \`${name}\` in ${path}`;
      const hazard = hazardIn(commandsOf(rules, name));
      if (!hazard) return [...findings, check(`${program} ${name}`, source)];
      findings.push(skipped(`${program} ${name}`, `${source} ${hazard}`));
    }
  }
  return findings;
}
