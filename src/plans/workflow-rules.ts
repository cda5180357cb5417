import { z } from 'zod';
import { messageOf } from '../core/base/errors.ts';
import { clip, oneLine } from '../core/base/text.ts';
import { faultInPath } from './output-path.ts';
import { compileSchema } from './schema.ts';
import { CONCAT, CONNECTION } from './workflow-schema.ts';

const MAX_NODES = 500;
const MAX_INPUTS = 500;
const ID = /^\w[\w.-]{0,99}$/;

// These lenient schemas pick out the fields that the rules need and ignore malformed ones, so that broken rules can be
// reported together with errors of shape.
const maybe = <T extends z.ZodType>(schema: T) => schema.optional().catch(undefined);
const word = maybe(z.string().min(1));
const many = <T extends z.ZodType>(schema: T) => z.array(maybe(schema)).catch([]);
const files = many(z.union([z.string(), z.object({ path: z.string() }).transform(({ path }) => path)]));

const lenientNode = z.object({
  id: word,
  kind: maybe(z.enum(['agent', 'checkpoint', 'compute']).default('agent')),
  contract: maybe(z.object({ outputPath: word, schema: z.unknown().optional(), judge: z.unknown().optional() })),
  consumes: many(z.string()),
  inject: files,
  tools: many(z.string()),
  checkpoint: z.unknown().optional(),
  compute: maybe(z.object({ id: word })),
});
const lenientStage = z.object({
  id: word,
  nodes: many(lenientNode),
  sharedConsumes: many(z.string()),
  sharedInject: files,
});
const lenientPlan = z.object({ stages: many(lenientStage) }).catch({ stages: [] });

type AddError = (path: string, text: string) => void;

const quoted = (text: string) => JSON.stringify(clip(text, 100));

/** Whether a path is absolute or climbs out of the folder that it starts in. */
function leavesFolder(path: string): boolean {
  if (/^(?:[\\/~]|[a-z]:)|\0/i.test(path)) return true;
  let depth = 0;
  for (const name of path.split(/[\\/]/)) {
    if (name === '..') depth--;
    else if (name !== '' && name !== '.') depth++;
    if (depth < 0) return true;
  }
  return false;
}

function checkKind(
  { kind = 'agent', contract, tools, checkpoint, compute }: z.infer<typeof lenientNode>,
  addError: AddError,
) {
  const subject = `${kind === 'agent' ? 'an' : 'a'} ${kind} node`;
  for (const [block, given] of Object.entries({ checkpoint, compute })) {
    if (kind === block && given === undefined) addError(block, `${subject} needs it`);
    if (kind !== block && given !== undefined)
      addError(block, `${subject} may not have it. Set kind to "${block}", or take it out`);
  }
  if (kind !== 'agent' && tools.length > 0) addError('tools', `${subject} may not have tools`);
  if (kind === 'checkpoint' && contract?.judge !== undefined)
    addError('contract.judge', `${subject} may not have a judge`);
  if (compute?.id && compute.id !== CONCAT && compute.id !== CONNECTION)
    addError('compute.id', `there is no function ${quoted(compute.id)} here. The only one is ${CONCAT}`);
}

/** A stage or a node, with the index of its stage and its path in the plan for messages. */
interface Located {
  id?: string;
  stageIndex: number;
  at: string;
}

/** Checks that ids are valid and unique. Returns the index of the stage that each id belongs to. */
function checkIds(located: Located[], addError: AddError): Map<string, number> {
  const stageOf = new Map<string, number>();
  // Ids become file names, and some file systems ignore letter case.
  const firstUse = new Map<string, string>();
  for (const { id, stageIndex, at } of located) {
    if (id === undefined) continue;
    const first = firstUse.get(id.toLowerCase());
    if (first) addError(`${at}.id`, `${quoted(id)} is a duplicate of the id of ${first}`);
    else firstUse.set(id.toLowerCase(), at);
    if (!stageOf.has(id)) stageOf.set(id, stageIndex);
    if (!ID.test(id))
      addError(
        `${at}.id`,
        `${quoted(id)} must be up to 100 ASCII letters, digits, "_", "." and "-", and not start with the last two`,
      );
  }
  return stageOf;
}

/** Why a stage or its nodes can't consume this id, or undefined if they can. */
function faultInSource(id: string, stageIndex: number, stageOf: Map<string, number>): string | undefined {
  const source = stageOf.get(id);
  if (source !== undefined) return source < stageIndex ? undefined : `${quoted(id)} is not in an earlier stage`;
  const similar = [...stageOf.keys()].find((known) => known.toLowerCase() === id.trim().toLowerCase());
  return `there is no node or stage ${quoted(id)}${similar === undefined ? '' : `. Write it exactly: ${quoted(similar)}`}`;
}

/** A list of a stage or node, with the name of its field. Malformed items are undefined. */
type InputList = [field: string, items: (string | undefined)[]];

function checkInputs(
  { at, stageIndex }: Located,
  [idsField, ids]: InputList,
  [pathsField, paths]: InputList,
  stageOf: Map<string, number>,
  addError: AddError,
) {
  if (ids.length + paths.length > MAX_INPUTS) return addError(at, `it has more than ${MAX_INPUTS} inputs`);
  for (const [i, id] of ids.entries()) {
    const fault = id && faultInSource(id, stageIndex, stageOf);
    if (fault) addError(`${at}.${idsField}.${i}`, fault);
  }
  for (const [i, path] of paths.entries()) {
    if (path && leavesFolder(path))
      addError(`${at}.${pathsField}.${i}`, `${quoted(path)} must be a path inside the project's folder`);
  }
}

function checkNotShared(at: string, ids: InputList[1], shared: InputList[1], addError: AddError): void {
  for (const [i, id] of ids.slice(0, MAX_INPUTS).entries()) {
    if (id && shared.includes(id))
      addError(`${at}.consumes.${i}`, `${quoted(id)} is in the stage's sharedConsumes already`);
  }
}

/** Checks an output path and adds it to `earlier`. No output may equal another or lie inside it, in any letter case. */
function checkOutputPath(
  at: string,
  outputPath: string,
  earlier: { path: string; at: string }[],
  addError: AddError,
): void {
  const path = `${outputPath.toLowerCase()}/`;
  const clash = earlier.find((other) => other.path.startsWith(path) || path.startsWith(other.path));
  const fault = faultInPath(outputPath) ?? (clash && `collides with the outputPath of ${clash.at}`);
  if (fault) addError(`${at}.contract.outputPath`, `${quoted(outputPath)} ${fault}`);
  earlier.push({ path, at });
}

function checkSchema(at: string, schema: unknown, warnings: Set<string>, addError: AddError): void {
  try {
    compileSchema(schema, (text) => warnings.add(`${at}.contract.schema: ${oneLine(text, 300)}.`));
  } catch (error) {
    addError(`${at}.contract.schema`, `it is no JSON Schema that can be used: ${oneLine(messageOf(error), 300)}`);
  }
}

/** Checks the rules between the parts of a plan: ids, inputs, kinds of node, output paths and schemas. */
export function checkRules(value: unknown): { errors: string[]; warnings: string[] } {
  const plan = lenientPlan.parse(value);
  const [errors, warnings] = [new Set<string>(), new Set<string>()];
  const addError: AddError = (path, text) => void errors.add(`${path}: ${text}.`);
  const stages = plan.stages.flatMap((stage, s) => (stage ? { ...stage, stageIndex: s, at: `stages.${s}` } : []));
  const nodes = stages.flatMap(({ nodes, stageIndex, at, sharedConsumes }) =>
    nodes.flatMap((node, n) => (node ? { ...node, stageIndex, sharedConsumes, at: `${at}.nodes.${n}` } : [])),
  );
  if (nodes.length > MAX_NODES || plan.stages.length > MAX_NODES)
    return { errors: [`stages: a plan has ${MAX_NODES} nodes at most. Split it.`], warnings: [] };

  const stageOf = checkIds([...stages, ...nodes], addError);
  for (const stage of stages) {
    checkInputs(
      stage,
      ['sharedConsumes', stage.sharedConsumes],
      ['sharedInject', stage.sharedInject],
      stageOf,
      addError,
    );
  }
  const outputs: { path: string; at: string }[] = [];
  for (const node of nodes) {
    const { at, contract } = node;
    checkInputs(node, ['consumes', node.consumes], ['inject', node.inject], stageOf, addError);
    checkKind(node, (path, text) => addError(`${at}.${path}`, text));
    checkNotShared(at, node.consumes, node.sharedConsumes, addError);
    if (contract?.outputPath) checkOutputPath(at, contract.outputPath, outputs, addError);
    if (contract?.schema !== undefined) checkSchema(at, contract.schema, warnings, addError);
  }
  return { errors: [...errors], warnings: [...warnings] };
}
