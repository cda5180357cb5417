import type { Node } from 'jsonc-parser';
import { lines, listed, oneLine, paragraphs } from '../core/base/text.ts';
import { IdResolver } from './dependencies.ts';
import { lineFinder } from './json.ts';
import { acceptanceOf, Fields, itemsOf, textOf, textsOf, valuesOf } from './json-fields.ts';
import { addBlocks, type Edit, isDone, planError, priorityOf, type ReadStory, type Stories } from './story.ts';

const STORY_LIST_KEYS = ['userstories', 'stories', 'tasks', 'features', 'items'];
const GROUP_KEYS = ['prd', 'phases', 'epics', 'milestones', 'sprints'];
const DONE_FLAG_KEYS = [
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
export const CRITERIA_KEYS = [
  'acceptancecriteria',
  'acceptance',
  'criteria',
  'acceptancetests',
  'successcriteria',
  'steps',
  'verification',
  'teststrategy',
];
const DEPENDENCY_KEYS = ['dependson', 'dependencies', 'depends', 'deps', 'blockedby', 'requires', 'prerequisites'];
const FILE_KEYS = ['files', 'filestomodify', 'filestocreate', 'filestochange'];
/** Matches a quality gate that is a sentence, such as "All tests pass", and not a command. */
const SENTENCE = /^\p{Lu}\p{Ll}+(?: [\p{L}\d%]+,?)+\.?$/u;

/**
 * The tasks of an entry that is only a group: each task has a status, and the entry has no criteria or flag of its own.
 */
function tasksOf(item: Node): Node[] {
  const fields = new Fields(item);
  const tasks = itemsOf(fields.take('tasks'));
  const stateful = tasks.every((task) => new Fields(task).take(...DONE_FLAG_KEYS, 'status'));
  return stateful && !fields.take(...CRITERIA_KEYS, ...DONE_FLAG_KEYS) ? tasks : [];
}

/** The stories that one item of a list stands for: those that it groups, or else the item itself unless it is empty. */
function storiesOfItem(item: Node, mayGroupTasks: boolean): Node[] {
  const stories = new Fields(item).take('userstories', 'stories');
  if (stories) return itemsOf(stories);
  const tasks = mayGroupTasks ? tasksOf(item) : [];
  if (tasks.length > 0) return tasks;
  return item.type === 'null' || item.children?.length === 0 ? [] : [item];
}

/** Whether an item looks like an unfinished story, because it has a flag such as `passes: false`. */
const isUnfinished = (item: Node) => new Fields(item).take(...DONE_FLAG_KEYS)?.value === false;

/** The stories in a list or an object, including those inside phases or epics. */
function storyNodes(node: Node, warn: (text: string) => void, top = new Fields(node)): Node[] {
  if (node.type === 'array') return itemsOf(node).flatMap((item) => storiesOfItem(item, true));
  const hasItems = (name: string) => new Fields(node).take(name)?.children?.length;
  const [name, ...others] = STORY_LIST_KEYS.filter(hasItems);
  const list = name && top.take(name);
  if (!list) return top.all(...GROUP_KEYS).flatMap((group) => itemsOf(group).flatMap((item) => storyNodes(item, warn)));
  const otherStoryLists = top.listsWith(isUnfinished).filter((key) => !others.includes(key.toLowerCase()));
  for (const other of [...others, ...otherStoryLists])
    warn(`The stories are those under "${name}"; "${other}" is only background.`);
  // The items of a list that is called "stories" are stories, even if they have tasks of their own.
  return list.type === 'array' ? itemsOf(list).flatMap((item) => storiesOfItem(item, !name.endsWith('stories'))) : [];
}

/** The JSON that says "done" in place of this value, in the same type. */
function doneJson({ type, value }: Node, doneWord: string): string {
  if (type === 'string') return JSON.stringify(/^(true|false)$/i.test(value) ? 'true' : doneWord);
  return type === 'number' ? '1' : 'true';
}

/** Whether a story is done, and the edits that would mark it done. A story with no flag or status gets `passes`. */
function progressOf(source: string, node: Node, fields: Fields, warn: (text: string) => void, doneWord: string) {
  const statuses = [...fields.all(...DONE_FLAG_KEYS), ...fields.all('status', 'state')].filter(
    ({ children }) => !children,
  );
  const meanings = statuses.map((status) => (status.type === 'number' ? status.value === 1 : isDone(textOf(status))));
  const done = meanings.find((each) => each !== undefined) ?? false;
  if (meanings.includes(!done)) warn(`is marked both done and not done. It counts as ${done ? 'done' : 'open'}.`);
  else if (statuses.length > 0 && !meanings.includes(done))
    warn(`has the status "${oneLine(textOf(statuses[0]), 40)}", which counts as open.`);

  const marks = statuses.map(
    (status): Edit => ({ at: status.offset, length: status.length, text: doneJson(status, doneWord) }),
  );
  const empty = node.children?.find(({ children }) => children?.[0]?.value === 'passes')?.children?.[1];
  if (marks.length === 0 && empty) return { done, marks: [{ at: empty.offset, length: empty.length, text: 'true' }] };
  const last = node.children?.at(-1);
  if (marks.length > 0 || !last) return { done, marks };
  const gap = /\s*$/.exec(source.slice(Math.max(0, last.offset - 200), last.offset))?.[0];
  return { done, marks: [{ at: last.offset + last.length, length: 0, text: `,${gap}"passes": true` }] };
}

export const filesOf = (fields: Fields): string[] =>
  fields
    .all(...FILE_KEYS)
    .flatMap((list) => (list.type === 'string' ? textOf(list).split(/, */) : textsOf(list, 'path', 'file')))
    .filter(Boolean);

/** Dependencies are a list, or an object that holds lists, such as `{ "blockedBy": [...], "blocks": [...] }`. */
function dependencyListsIn(value: Node): Node[] {
  const holdsLists = new Fields(value).take(...DEPENDENCY_KEYS, 'blocks') !== undefined || value.children?.length === 0;
  return holdsLists ? new Fields(value).all(...DEPENDENCY_KEYS) : [value];
}

/** Sorts the quality gates into shell commands and sentences, which can't be run. */
function readGates(gates: Node | undefined, lineOf: (offset: number) => number) {
  const items = gates?.type === 'object' ? valuesOf(gates).flatMap(itemsOf) : itemsOf(gates);
  const nodes = items.map((item) => new Fields(item).take('command', 'cmd', 'run') ?? item);
  if (nodes.some(({ type }) => type !== 'string'))
    throw planError([`Line ${lineOf(gates?.offset ?? 0)}: qualityGates must be a list of shell commands.`]);
  const texts = nodes.map(textOf).filter(Boolean);
  return {
    commands: texts.filter((text) => !SENTENCE.test(text)),
    sentences: texts.filter((text) => SENTENCE.test(text)),
  };
}

export function readJsonPrd(source: string, tree: Node): Stories {
  const warnings: string[] = [];
  const outer = new Fields(tree);
  const root = tree.children?.length === 1 ? (new Fields(tree).take('prd') ?? tree) : tree;
  const top = root === tree ? outer : new Fields(root);
  const nodes = storyNodes(root, (text) => warnings.push(text), top);
  const lineOf = lineFinder(source);
  /** A numeric id is read from the source text, because as a number 1.10 would become 1.1. */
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
  const ids = new IdResolver(named.map(({ id }) => id));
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
    const description =
      node.type === 'string' ? textOf(node) : textOf(fields.take('description', 'story', 'userstory'));
    const title = textOf(fields.take('title', 'name', 'task', 'summary')) || description;
    if (!title) throw planError([`Line ${line}: story ${id} has neither a title nor a description.`]);
    const criteria = fields.take(...CRITERIA_KEYS);
    const tests = itemsOf(criteria).map((item, i) => {
      const command = textOf(new Fields(item).take('testcommand'));
      return command && `Criterion ${i + 1} is tested by: ${command}`;
    });
    const declared = [
      ...fields.all(...DEPENDENCY_KEYS),
      ...edges.flatMap((edge) => (edge.id === id && edge.value) || []),
    ];
    const dependencies = declared.flatMap(dependencyListsIn).flatMap(idsIn);
    const blocked = [node, ...declared].flatMap((each) => new Fields(each).all('blocks')).flatMap(idsIn);
    blocks.push([id, blocked.flatMap((text) => ids.find(text) ?? [])]);
    const dependsOn = dependencies.flatMap((text) => {
      const exact = ids.find(text);
      if (exact) return [exact];
      const { ids: found, unread, advised } = ids.read(text, id);
      if (advised.length > 0) warn(`is only recommended to follow ${listed(advised)}, so it does not wait for that.`);
      return found.length > 0 ? found : unread;
    });
    return {
      id,
      line,
      title: oneLine(title, 200),
      acceptance: acceptanceOf(criteria),
      dependsOn: [...new Set(dependsOn)],
      files: filesOf(fields),
      priority: priorityOf(textOf(fields.take('priority'))),
      ...progressOf(source, node, fields, warn, doneWord),
      description: paragraphs(description || title, fields.rest(), lines(...tests)),
    };
  });

  addBlocks(stories, blocks);

  const name = top.take('project', 'name', 'projectname', 'title');
  const { commands, sentences } = readGates(top.take('qualitygates'), lineOf);
  for (const sentence of sentences)
    warnings.push(`The quality gate "${oneLine(sentence, 100)}" is no command, so it is only background.`);
  // Flightdeck names the run's branch itself, so this field is kept out of the background.
  top.take('branchname');
  return {
    format: 'json',
    name: textsOf(name, 'name', 'title')[0],
    background: lines(top.rest(), ...sentences.map((sentence) => `Quality gate: ${sentence}`)),
    gates: commands,
    stories,
    warnings,
  };
}
