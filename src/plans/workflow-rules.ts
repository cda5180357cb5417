import { z } from 'zod';
import { messageOf } from '../core/base/errors.ts';
import { clip, oneLine } from '../core/base/text.ts';
import { faultInPath } from './output-path.ts';
import { compileSchema } from './schema.ts';
import { CONCAT, CONNECTION } from './workflow-schema.ts';

const MOST_NODES = 500;
const MOST_INPUTS = 500;
const ID = /^\w[\w.-]{0,99}$/;

// The rules read only these parts, and pass over what is misshapen, so that both kinds of error are reported together.
const maybe = <T extends z.ZodType>(schema: T) => schema.optional().catch(undefined);
const word = maybe(z.string().min(1));
const many = <T extends z.ZodType>(schema: T) => z.array(maybe(schema)).catch([]);
const files = many(z.union([z.string(), z.object({ path: z.string() }).transform(({ path }) => path)]));

const nodeSketch = z.object({
  id: word,
  kind: maybe(z.enum(['agent', 'checkpoint', 'compute']).default('agent')),
  contract: maybe(z.object({ outputPath: word, schema: z.unknown().optional(), judge: z.unknown().optional() })),
  consumes: many(z.string()),
  inject: files,
  tools: many(z.string()),
  checkpoint: z.unknown().optional(),
  compute: maybe(z.object({ id: word })),
});
const stageSketch = z.object({
  id: word,
  nodes: many(nodeSketch),
  sharedConsumes: many(z.string()),
  sharedInject: files,
});
const planSketch = z.object({ stages: many(stageSketch) }).catch({ stages: [] });

type Say = (path: string, text: string) => void;

const quoted = (text: string) => JSON.stringify(clip(text, 100));

const leaves = (path: string) =>
  /^(?:[\\/~]|[a-z]:)|\0/i.test(path) ||
  path
    .split(/[\\/]/)
    .reduce((depth, name) => (depth < 0 ? depth : depth + (name === '..' ? -1 : /^\.?$/.test(name) ? 0 : 1)), 0) < 0;

function checkKind({ kind = 'agent', contract, tools, checkpoint, compute }: z.infer<typeof nodeSketch>, say: Say) {
  const a = `${kind === 'agent' ? 'an' : 'a'} ${kind} node`;
  for (const [block, given] of Object.entries({ checkpoint, compute })) {
    if (kind === block && given === undefined) say(block, `${a} needs it`);
    if (kind !== block && given !== undefined)
      say(block, `${a} may not have it. Set kind to "${block}", or take it out`);
  }
  if (kind !== 'agent' && tools.length > 0) say('tools', `${a} may not have tools`);
  if (kind === 'checkpoint' && contract?.judge !== undefined) say('contract.judge', `${a} may not have a judge`);
  if (compute?.id && compute.id !== CONCAT && compute.id !== CONNECTION)
    say('compute.id', `there is no function ${quoted(compute.id)} here. The only one is ${CONCAT}`);
}

/** The rules between the parts of a plan. */
export function checkRules(value: unknown): { errors: string[]; warnings: string[] } {
  const { stages } = planSketch.parse(value);
  const [errors, warnings] = [new Set<string>(), new Set<string>()];
  const say: Say = (path, text) => void errors.add(`${path}: ${text}.`);
  const nodes = stages.flatMap((stage, s) =>
    (stage?.nodes ?? []).flatMap((node, n) => (node ? { node, stage, s, at: `stages.${s}.nodes.${n}` } : [])),
  );
  if (nodes.length > MOST_NODES || stages.length > MOST_NODES)
    return { errors: [`stages: a plan has ${MOST_NODES} nodes at most. Split it.`], warnings: [] };

  const stageOf = new Map<string, number>();
  // Ids and paths become file names, and some disks don't tell capitals from small letters.
  const taken = new Map<string, string>();
  const named = [
    ...stages.map((stage, s) => ({ id: stage?.id, s, at: `stages.${s}` })),
    ...nodes.map(({ node, s, at }) => ({ id: node.id, s, at })),
  ];
  for (const { id, s, at } of named) {
    if (id === undefined) continue;
    const first = taken.get(id.toLowerCase());
    if (first) say(`${at}.id`, `${quoted(id)} is a duplicate of the id of ${first}`);
    else taken.set(id.toLowerCase(), at);
    if (!stageOf.has(id)) stageOf.set(id, s);
    if (!ID.test(id))
      say(
        `${at}.id`,
        `${quoted(id)} must be up to 100 ASCII letters, digits, "_", "." and "-", and not start with the last two`,
      );
  }

  function hint(id: string): string {
    const near = [...stageOf.keys()].find((known) => known.toLowerCase() === id.trim().toLowerCase());
    return near === undefined ? '' : `. Write it exactly: ${quoted(near)}`;
  }

  function checkInputs(
    at: string,
    [uses, injects]: string[],
    s: number,
    ids: (string | undefined)[],
    paths: typeof ids,
  ) {
    if (ids.length + paths.length > MOST_INPUTS) return say(at, `it has more than ${MOST_INPUTS} inputs`);
    for (const [i, id] of ids.entries()) {
      const source = id ? stageOf.get(id) : -1;
      if (source === undefined)
        say(`${at}.${uses}.${i}`, `there is no node or stage ${quoted(id ?? '')}${hint(id ?? '')}`);
      else if (source >= s) say(`${at}.${uses}.${i}`, `${quoted(id ?? '')} is not in an earlier stage`);
    }
    for (const [i, path] of paths.entries())
      if (path && leaves(path))
        say(`${at}.${injects}.${i}`, `${quoted(path)} must be a path inside the project's folder`);
  }
  for (const [s, stage] of stages.entries())
    if (stage)
      checkInputs(`stages.${s}`, ['sharedConsumes', 'sharedInject'], s, stage.sharedConsumes, stage.sharedInject);

  const outputs: { path: string; at: string }[] = [];
  for (const { node, stage, s, at } of nodes) {
    checkInputs(at, ['consumes', 'inject'], s, node.consumes, node.inject);
    checkKind(node, (path, text) => say(`${at}.${path}`, text));
    for (const [i, id] of node.consumes.slice(0, MOST_INPUTS).entries()) {
      if (id && stage?.sharedConsumes.includes(id))
        say(`${at}.consumes.${i}`, `${quoted(id)} is in the stage's sharedConsumes already`);
    }
    const { outputPath, schema } = node.contract ?? {};
    if (outputPath) {
      const path = `${outputPath.toLowerCase()}/`;
      const clash = outputs.find((other) => other.path.startsWith(path) || path.startsWith(other.path));
      const fault = faultInPath(outputPath) ?? (clash && `collides with the outputPath of ${clash.at}`);
      if (fault) say(`${at}.contract.outputPath`, `${quoted(outputPath)} ${fault}`);
      outputs.push({ path, at });
    }
    try {
      if (schema !== undefined)
        compileSchema(schema, (text) => warnings.add(`${at}.contract.schema: ${oneLine(text, 300)}.`));
    } catch (error) {
      say(`${at}.contract.schema`, `it is no JSON Schema that can be used: ${oneLine(messageOf(error), 300)}`);
    }
  }
  return { errors: [...errors], warnings: [...warnings] };
}
