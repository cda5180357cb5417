import { LEAD, USER } from '../../core/base/roles.ts';
import { lines, listed, oneLine } from '../../core/base/text.ts';
import { type Done, refuse } from '../../core/commands/command.ts';
import { cancelTurns } from '../../core/rules/inbox.ts';
import { EVERYONE } from '../../core/state/post.ts';
import type { Run } from '../../core/state/run.ts';
import { isClosed } from '../../core/state/task.ts';
import { asksModel } from '../../plans/workflow-schema.ts';
import { createNodeAgent } from './agents.ts';
import { agentIdOf, nodesOf, type WorkflowNode, WRITER } from './state.ts';

const takesMessages = ({ spec, task }: WorkflowNode) => asksModel(spec) && !isClosed(task);

/** Adds a message to every later prompt of these nodes. If it is `urgent`, nodes that are writing start again. */
export function messageTo(run: Run, named: WorkflowNode[], text: string, urgent = false): Done {
  const nodes = named.filter(takesMessages);
  if (nodes.length === 0) return { text: '', events: [] };
  const to = nodes.map((node) => agentIdOf(node, WRITER));
  const begun = nodes.filter(({ task }) => (task.phase === 'working' ? !urgent : task.phase === 'review'));
  const group = named.length > 1 && named.length === run.tasks.size ? EVERYONE : undefined;
  const ids = (some: WorkflowNode[]) => listed(some.map(({ spec }) => spec.id));
  return {
    text: lines(
      `It joins the next prompt of ${ids(nodes)}. Its id is m${run.counters.messages + 1}.`,
      begun.length > 0 &&
        `Under way already, and prompted again only for a repair: ${ids(begun)}. An interruption has a node that is writing start over.`,
    ),
    events: [
      ...nodes.flatMap((node) => createNodeAgent(run, node, WRITER)),
      { type: 'message.posted', from: USER, to, wakes: [], text, urgent, group },
      ...(urgent ? nodes.flatMap(({ task }) => cancelTurns(run, task, 'work')) : []),
    ],
  };
}

/** Sends a message to a node, a stage, `stage:ID`, an agent or `all`. A workflow has no lead, so `lead` means all. */
export function messageNodes(run: Run, name: string, text: string, urgent?: boolean): Done {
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
  if (!found.some(takesMessages)) {
    refuse('No prompt is left to carry it there. `reopen_task` runs a finished node again.');
  }
  return messageTo(run, found, text, urgent);
}
