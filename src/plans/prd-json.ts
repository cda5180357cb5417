import { getNodeValue, type Node } from 'jsonc-parser';
import { lines, oneLine, paragraphs } from '../core/text.ts';
import { Ids } from './dependencies.ts';
import { lineFinder } from './json.ts';
import { type Edit, faulty, isDone, priorityOf, type ReadStory, type Stories } from './story.ts';

const LISTS = ['userstories', 'stories', 'tasks', 'features', 'items'];
const GROUPS = ['prd', 'phases', 'epics', 'milestones', 'sprints'];
const FLAGS = ['passes', 'passed', 'done', 'complete', 'completed', 'iscomplete', 'iscompleted', 'isdone'];
const CRITERIA = ['acceptancecriteria', 'acceptance', 'criteria', 'acceptancetests', 'successcriteria', 'steps'];
const NEEDS = ['dependson', 'dependencies', 'depends', 'deps', 'blockedby', 'requires'];

/** An object's fields, whatever their letter case and separators. What is not taken is left for `rest`. */
class Fields {
  readonly #left = new Map<string, { key: string; value: Node }>();

  constructor(node: Node) {
    for (const { children: [key, value] = [] } of node.type === 'object' ? (node.children ?? []) : []) {
      if (key && value && value.type !== 'null')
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

  rest(): string {
    const rows = Array.from(
      this.#left.values(),
      ({ key, value }) => value.children?.length !== 0 && textOf(value) && `${key}: ${textOf(value)}`,
    );
    return lines(...rows);
  }
}

const textOf = (node?: Node): string =>
  !node || node.type === 'null' ? '' : node.children ? JSON.stringify(getNodeValue(node)) : String(node.value).trim();

const itemsOf = (node?: Node): Node[] => (node?.type === 'array' ? (node.children ?? []) : node ? [node] : []);

/** A list of strings, or of objects that hold one under one of these names. */
const textsOf = (node: Node | undefined, ...names: string[]): string[] =>
  itemsOf(node)
    .map((item) => textOf(new Fields(item).take(...names) ?? item))
    .filter(Boolean);

/** The stories in a list or an object, through any phases or epics that group them. */
function storyNodes(node: Node, warn: (text: string) => void, top = new Fields(node)): Node[] {
  if (node.type === 'array') {
    return itemsOf(node).flatMap((item) => {
      const inner = itemsOf(new Fields(item).take('userstories', 'stories'));
      return inner.length > 0 ? inner : item.type === 'null' || item.children?.length === 0 ? [] : [item];
    });
  }
  const filled = (name: string) => new Fields(node).take(name)?.children?.length;
  const [name, ...others] = LISTS.filter(filled);
  const list = name && top.take(name);
  if (!list) return top.all(...GROUPS).flatMap((group) => itemsOf(group).flatMap((item) => storyNodes(item, warn)));
  for (const other of others) warn(`The stories are those under "${name}"; "${other}" is only background.`);
  return list.type === 'array' ? storyNodes(list, warn) : [];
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
  const named = nodes.map((node, i) => {
    const fields = new Fields(node);
    return { node, fields, id: textOf(fields.take('id', 'storyid', 'taskid', 'key')) || String(i + 1) };
  });
  const ids = new Ids(named.map(({ id }) => id));
  const doneWord = nodes.map((node) => textOf(new Fields(node).take('status'))).find(isDone) ?? 'done';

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
    const needs = fields.all(...NEEDS).flatMap((list) => textsOf(list, 'id', 'storyid', 'taskid'));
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
      files: textsOf(fields.take('files'), 'path', 'file'),
      priority: priorityOf(textOf(fields.take('priority'))),
      ...progressOf(source, node, fields, warn, doneWord),
      description: paragraphs(about || title, fields.rest(), lines(...tests)),
    };
  });

  const name = top.take('project', 'name', 'projectname', 'title');
  const gates = top.take('qualitygates');
  const commands =
    gates?.type === 'object' ? (gates.children ?? []).flatMap(({ children }) => children?.[1] ?? []) : itemsOf(gates);
  const gateTexts = commands.map((item) => new Fields(item).take('command', 'cmd', 'run') ?? item);
  if (gateTexts.some(({ type }) => type !== 'string'))
    throw faulty([`Line ${lineOf(gates?.offset ?? 0)}: qualityGates must be a list of shell commands.`]);
  top.take('branchname');
  return {
    name: textsOf(name, 'name', 'title')[0],
    background: top.rest(),
    gates: gateTexts.map(textOf).filter(Boolean),
    stories,
    warnings,
  };
}
