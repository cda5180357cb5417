import { getNodeValue, type Node } from 'jsonc-parser';
import { lines, oneLine, paragraphs } from '../core/base/text.ts';
import { Ids } from './dependencies.ts';
import { lineFinder } from './json.ts';
import { addBlocks, type Edit, faulty, isDone, priorityOf, type ReadStory, type Stories } from './story.ts';

const LISTS = ['userstories', 'stories', 'tasks', 'features', 'items'];
const GROUPS = ['prd', 'phases', 'epics', 'milestones', 'sprints'];
const FLAGS = [
  'passes',
  'passed',
  'done',
  'complete',
  'completed',
  'iscomplete',
  'iscompleted',
  'isdone',
  'implemented',
];
const CRITERIA = [
  'acceptancecriteria',
  'acceptance',
  'criteria',
  'acceptancetests',
  'successcriteria',
  'steps',
  'verification',
  'teststrategy',
];
const NEEDS = ['dependson', 'dependencies', 'depends', 'deps', 'blockedby', 'requires', 'prerequisites'];
const FILES = ['files', 'filestomodify', 'filestocreate', 'filestochange'];
/** Such as "All tests pass". */
const SENTENCE = /^\p{Lu}\p{Ll}+(?: [\p{L}\d%]+,?)+\.?$/u;

/** An object's fields, whatever their letter case and separators. What is not taken is left for `rest`. */
class Fields {
  readonly #left = new Map<string, { key: string; value: Node }>();

  constructor(node: Node) {
    for (const { children: [key, value] = [] } of node.type === 'object' ? (node.children ?? []) : []) {
      if (key && value && value.type !== 'null' && value.children?.length !== 0)
        this.#left.set(key.value.toLowerCase().replace(/[-_ ]/g, ''), { key: key.value, value });
    }
  }

  all(...names: string[]): Node[] {
    return names.flatMap((name) => this.take(name) ?? []);
  }

  take(...names: string[]): Node | undefined {
    const name = names.find((each) => this.#left.has(each)) ?? '';
    const found = this.#left.get(name);
    this.#left.delete(name);
    return found?.value;
  }

  /** What is left that is a list of things with a flag such as `passes`. */
  flagged(): string[] {
    const isFlagged = (item: Node) => new Fields(item).take(...FLAGS)?.value === false;
    return [...this.#left.values()].filter(({ value }) => value.children?.some(isFlagged)).map(({ key }) => key);
  }

  rest(): string {
    const rows = Array.from(this.#left.values(), ({ key, value }) => textOf(value) && `${key}: ${textOf(value)}`);
    return lines(...rows);
  }
}

const textOf = (node?: Node): string =>
  !node || node.type === 'null' ? '' : node.children ? JSON.stringify(getNodeValue(node)) : String(node.value).trim();

const itemsOf = (node?: Node): Node[] => (node?.type === 'array' ? (node.children ?? []) : node ? [node] : []);

const valuesOf = (node: Node): Node[] => (node.children ?? []).flatMap(({ children }) => children?.[1] ?? []);

/** A list of strings, or of objects that hold one under one of these names. Such lists may be grouped in an object. */
function textsOf(node: Node | undefined, ...names: string[]): string[] {
  const groups = node?.type === 'object' ? valuesOf(node) : [];
  const grouped = groups.length > 0 && groups.every(({ type }) => type === 'array');
  return (grouped ? groups.flatMap(itemsOf) : itemsOf(node))
    .map((item) => {
      const fields = new Fields(item);
      return textOf(fields.take(...names)) || (item.type === 'object' ? fields.rest() : textOf(item));
    })
    .filter(Boolean);
}

/** The tasks of an entry that only groups them: they have a state, and it has no criteria. */
function tasksOf(item: Node): Node[] {
  const fields = new Fields(item);
  const tasks = itemsOf(fields.take('tasks'));
  const stateful = tasks.every((task) => new Fields(task).take(...FLAGS, 'status'));
  return stateful && !fields.take(...CRITERIA, ...FLAGS) ? tasks : [];
}

/** The stories in a list or an object, through any phases or epics that group them. */
function storyNodes(node: Node, warn: (text: string) => void, top = new Fields(node), final = false): Node[] {
  if (node.type === 'array') {
    return itemsOf(node).flatMap((item) => {
      const stories = new Fields(item).take('userstories', 'stories');
      const inner = stories ? itemsOf(stories) : final ? [] : tasksOf(item);
      return inner.length > 0 ? inner : item.type === 'null' || item.children?.length === 0 ? [] : [item];
    });
  }
  const filled = (name: string) => new Fields(node).take(name)?.children?.length;
  const [name, ...others] = LISTS.filter(filled);
  const list = name && top.take(name);
  if (!list) return top.all(...GROUPS).flatMap((group) => itemsOf(group).flatMap((item) => storyNodes(item, warn)));
  const flagged = top.flagged().filter((key) => !others.includes(key.toLowerCase()));
  for (const other of [...others, ...flagged])
    warn(`The stories are those under "${name}"; "${other}" is only background.`);
  return list.type === 'array' ? storyNodes(list, warn, undefined, name.endsWith('stories')) : [];
}

function progressOf(source: string, node: Node, fields: Fields, warn: (text: string) => void, doneWord: string) {
  const signs = [...fields.all(...FLAGS), ...fields.all('status', 'state')].filter(({ children }) => !children);
  const said = signs.map((sign) => (sign.type === 'number' ? sign.value === 1 : isDone(textOf(sign))));
  const done = said.find((each) => each !== undefined) ?? false;
  if (said.includes(!done)) warn(`is marked both done and not done. It counts as ${done ? 'done' : 'open'}.`);
  else if (signs.length > 0 && !said.includes(done))
    warn(`has the status "${oneLine(textOf(signs[0]), 40)}", which counts as open.`);

  const marks = signs.map(({ type, value, offset, length }): Edit => {
    const word = /^(true|false)$/i.test(value) ? 'true' : doneWord;
    return { at: offset, length, text: type === 'string' ? JSON.stringify(word) : type === 'number' ? '1' : 'true' };
  });
  const empty = node.children?.find(({ children }) => children?.[0]?.value === 'passes')?.children?.[1];
  if (marks.length === 0 && empty) return { done, marks: [{ at: empty.offset, length: empty.length, text: 'true' }] };
  const last = node.children?.at(-1);
  if (marks.length > 0 || !last) return { done, marks };
  const gap = /\s*$/.exec(source.slice(Math.max(0, last.offset - 200), last.offset))?.[0];
  return { done, marks: [{ at: last.offset + last.length, length: 0, text: `,${gap}"passes": true` }] };
}

export function readJsonPrd(source: string, tree: Node): Stories {
  const warnings: string[] = [];
  const outer = new Fields(tree);
  const root = tree.children?.length === 1 ? (new Fields(tree).take('prd') ?? tree) : tree;
  const top = root === tree ? outer : new Fields(root);
  const nodes = storyNodes(root, (text) => warnings.push(text), top);
  const lineOf = lineFinder(source);
  /** As a number, the id 1.10 would be 1.1. */
  const written = (node?: Node) =>
    node?.type === 'number' ? source.slice(node.offset, node.offset + node.length) : textOf(node);
  const idsIn = (list: Node) =>
    itemsOf(list)
      .map((item) => written(new Fields(item).take('id', 'storyid', 'taskid') ?? item))
      .filter(Boolean);
  const named = nodes.map((node, i) => {
    const fields = new Fields(node);
    return { node, fields, id: written(fields.take('id', 'storyid', 'taskid', 'key')) || String(i + 1) };
  });
  const ids = new Ids(named.map(({ id }) => id));
  const doneWord = nodes.map((node) => textOf(new Fields(node).take('status'))).find(isDone) ?? 'done';

  const graph = new Fields(root).take('dependencies', 'dependencygraph');
  const edges = (graph?.type === 'object' ? (graph.children ?? []) : []).map(({ children: [key, value] = [] }) => ({
    id: ids.find(textOf(key)),
    value,
  }));
  const blocks: [string, string[]][] = [];

  const stories = named.map(({ node, fields, id }): ReadStory => {
    const line = lineOf(node.offset);
    const warn = (text: string) => warnings.push(`Line ${line}: ${id} ${text}`);
    const about = node.type === 'string' ? textOf(node) : textOf(fields.take('description', 'story', 'userstory'));
    const title = textOf(fields.take('title', 'name', 'task', 'summary')) || about;
    if (!title) throw faulty([`Line ${line}: story ${id} has neither a title nor a description.`]);
    const criteria = fields.take(...CRITERIA);
    const tests = itemsOf(criteria).map((item, i) => {
      const command = textOf(new Fields(item).take('testcommand'));
      return command && `Criterion ${i + 1} is tested by: ${command}`;
    });
    const declared = [...fields.all(...NEEDS), ...edges.flatMap((edge) => (edge.id === id && edge.value) || [])];
    const inner = (list: Node, ...names: string[]) => new Fields(list).all(...names);
    const needs = declared
      .flatMap((list) =>
        inner(list, ...NEEDS, 'blocks').length > 0 || list.children?.length === 0 ? inner(list, ...NEEDS) : [list],
      )
      .flatMap(idsIn);
    const blocked = [node, ...declared].flatMap((each) => inner(each, 'blocks')).flatMap(idsIn);
    blocks.push([id, blocked.flatMap((text) => ids.find(text) ?? [])]);
    const dependsOn = needs.flatMap((text) => {
      const exact = ids.find(text);
      const { ids: found, unread } = exact ? { ids: [exact], unread: [] } : ids.read(text, id);
      return found.length > 0 ? found : unread;
    });
    return {
      id,
      line,
      title: oneLine(title, 200),
      acceptance:
        criteria?.type === 'string'
          ? textOf(criteria)
              .split('\n')
              .map((row) => row.trim().replace(/^[-*+•] /, ''))
              .filter(Boolean)
          : textsOf(criteria, 'text', 'description', 'criterion', 'criteria', 'title'),
      dependsOn: [...new Set(dependsOn)],
      files: fields
        .all(...FILES)
        .flatMap((list) => (list.type === 'string' ? textOf(list).split(/, */) : textsOf(list, 'path', 'file')))
        .filter(Boolean),
      priority: priorityOf(textOf(fields.take('priority'))),
      ...progressOf(source, node, fields, warn, doneWord),
      description: paragraphs(about || title, fields.rest(), lines(...tests)),
    };
  });

  addBlocks(stories, blocks);

  const name = top.take('project', 'name', 'projectname', 'title');
  const gates = top.take('qualitygates');
  const commands = gates?.type === 'object' ? valuesOf(gates).flatMap(itemsOf) : itemsOf(gates);
  const gateTexts = commands.map((item) => new Fields(item).take('command', 'cmd', 'run') ?? item);
  if (gateTexts.some(({ type }) => type !== 'string'))
    throw faulty([`Line ${lineOf(gates?.offset ?? 0)}: qualityGates must be a list of shell commands.`]);
  const wishes = gateTexts.map(textOf).filter((text) => SENTENCE.test(text));
  for (const wish of wishes)
    warnings.push(`The quality gate "${oneLine(wish, 100)}" is no command, so it is only background.`);
  top.take('branchname');
  return {
    name: textsOf(name, 'name', 'title')[0],
    background: lines(top.rest(), ...wishes.map((wish) => `Quality gate: ${wish}`)),
    gates: gateTexts.map(textOf).filter((text) => text && !wishes.includes(text)),
    stories,
    warnings,
  };
}
