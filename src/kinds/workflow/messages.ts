import { LEAD, USER } from '../../core/base/roles.ts';
import { lines, listed, oneLine } from '../../core/base/text.ts';
import type { Words } from '../../core/commands/attaching.ts';
import { type Done, refuse } from '../../core/commands/command.ts';
import type { Event } from '../../core/events/event.ts';
import { cancelTurns, warnedUnread } from '../../core/rules/inbox.ts';
import { EVERYONE } from '../../core/state/post.ts';
import type { Run } from '../../core/state/run.ts';
import { isClosed } from '../../core/state/task.ts';
import { asksModel } from '../../plans/workflow-schema.ts';
import { createNodeAgent } from './agents.ts';
import { agentIdOf, nodesOf, type WorkflowNode, WRITER } from './state.ts';

const takesMessages = ({ spec, task }: WorkflowNode) => asksModel(spec) && !isClosed(task);

/** Adds a message to every later prompt of these nodes. If it is `urgent`, nodes that are writing start again. */
function messageTo(run: Run, named: WorkflowNode[], words: Words, { urgent = false, toEveryone = false } = {}): Done {
  const nodes = named.filter(takesMessages);
  const ended = named.filter(({ spec, task }) => asksModel(spec) && isClosed(task));
  const to = nodes.map((node) => agentIdOf(node, WRITER));
  const begun = nodes.filter(({ task }) => (task.phase === 'working' ? !urgent : task.phase === 'review'));
  const group = toEveryone ? EVERYONE : undefined;
  const ids = (some: WorkflowNode[]) => listed(some.map(({ spec }) => spec.id));
  return {
    text: lines(
      `It joins the next prompt of ${ids(nodes)}. The message's id is m${run.counters.messages + 1}.`,
      begun.length > 0 && `Under way already, and so written again with it afterwards: ${ids(begun)}.`,
      ended.length > 0 && `Ended already, and so not reached: ${ids(ended)}.`,
    ),
    events: [
      ...nodes.flatMap((node) => createNodeAgent(run, node, WRITER)),
      { type: 'message.posted', from: USER, to, wakes: [], ...words, urgent, group },
      ...(urgent ? nodes.flatMap(({ task }) => cancelTurns(run, task, 'work')) : []),
    ],
  };
}

/** The unfinished nodes that ask a model, in the first stage that has any. With `after`, only later nodes count. */
export function nextToBePrompted(run: Run, after?: WorkflowNode): WorkflowNode[] {
  const nodes = nodesOf(run);
  const left = nodes.slice(after ? nodes.indexOf(after) + 1 : 0).filter(takesMessages);
  return left.filter(({ stage }) => stage === left[0]?.stage);
}

/** Sends the note that came with an approval to the nodes that work next. */
export function passOnNote(run: Run, note: string | undefined, after?: WorkflowNode): Event[] {
  if (!note) return [];
  const nodes = nextToBePrompted(run, after);
  if (nodes.length > 0) return messageTo(run, nodes, { text: note }).events;
  return [warnedUnread(`No agent comes after this question, so your note reached nobody: ${oneLine(note, 200)}`)];
}

/** True if the user has sent the node a message that none of its prompts has held. */
export const hasUnreadMessage = (run: Run, node: WorkflowNode): boolean =>
  run.agents.get(agentIdOf(node, WRITER))?.inbox.some(({ from }) => from === USER) ?? false;

function refuseIfAllEnded(nodes: WorkflowNode[]): void {
  if (!nodes.some(takesMessages))
    refuse('No prompt is left to carry it there. Reopen or retry a node, with this as its instructions.');
}

/** Sends a message to a node, a stage, `stage:ID`, an agent or `all`. A workflow has no lead, so `lead` means all. */
export function messageNodes(run: Run, name: string, words: Words, urgent?: boolean): Done {
  const wanted = name.replace(/^@/, '').toLowerCase();
  const all = nodesOf(run);
  const found = [
    all.filter(({ spec }) => spec.id.toLowerCase() === wanted),
    all.filter(({ stage }) => stage.id.toLowerCase() === wanted.replace(/^stage:/, '')),
    all.filter((node) => node.spec.id === run.workflow?.nodeIdByAgent.get(wanted)),
    wanted === EVERYONE || wanted === LEAD ? all : [],
  ].find((nodes) => nodes.length > 0);
  if (!found) {
    const ids = all.map(({ spec }) => spec.id);
    refuse(`There is no node or stage "${oneLine(name, 100)}". The nodes are: ${listed(ids, 30)}.`);
  }
  refuseIfAllEnded(found);
  return messageTo(run, found, words, { urgent, toEveryone: found === all });
}

/** Sends a message to every node, even if one node or stage has the id `all`. */
export function messageAllNodes(run: Run, words: Words): Done {
  refuseIfAllEnded(nodesOf(run));
  return messageTo(run, nodesOf(run), words, { toEveryone: true });
}
