import { clock, plural, short } from '../../../core/base/text.ts';
import { button, joinWithDots, justify, type Line, line, muted, toned, widthOf } from '../line.ts';
import { type Agent, agentsOfKind, cardsInView, isRunning, timeWorked } from '../state.ts';
import { openedAgentId, type Panel, type PanelContext, statusMark, timeBar } from './panel.ts';

const INDENT = ' '.repeat(7);
/** The keys 1 to 9 each open one agent. */
const DIGIT_KEYS = 9;

interface ListContext extends PanelContext {
  /** The agent whose details the user has opened. */
  openedAgent?: Agent;
  /** The agents in the order of their digit keys. */
  numbered: Agent[];
}

/** From the earliest start of these agents to their latest end, or to now if one is still running. */
export function timeRangeOf(agents: Agent[], now: number): [number, number] {
  const from = Math.min(...agents.map(({ stretches }) => stretches[0]?.from ?? now));
  return [from, Math.max(...agents.map(({ stretches }) => stretches.at(-1)?.to ?? now))];
}

const maxTokensWarning = ({ maxTokens }: Agent) => maxTokens && toned('bad', 'max_tokens');

const usageOf = (agent: Agent): Line =>
  joinWithDots(
    maxTokensWarning(agent),
    agent.context !== undefined && `ctx ${short(agent.context)}`,
    agent.output > 0 && `out ${agent.outputEstimated ? '~' : ''}${short(agent.output)}`,
    plural(agent.steps, 'step'),
  );

/** The branch in front of an agent's title. A dot moves along it while the agent runs. */
function connector(agent: Agent, { frame }: PanelContext): Line {
  if (!isRunning(agent)) return [muted('─── ')];
  return [toned('accent', `${[0, 1, 2].map((at) => (frame !== undefined && frame % 3 === at ? '•' : '─')).join('')} `)];
}

/** The agent's status mark, as a button if there is a digit key for its position. */
function statusButton(agent: Agent, position: number): Line {
  const mark = statusMark(agent).text;
  if (position < 0 || position >= DIGIT_KEYS) return line('   ', mark);
  return [button(String(position + 1), mark, `card:${agent.id}`)];
}

const titleOf = (agent: Agent, ctx: ListContext): Line =>
  line(connector(agent, ctx), statusButton(agent, ctx.numbered.indexOf(agent)), ' ', {
    text: agent.task,
    bold: agent === ctx.openedAgent,
  });

const timeOf = (agent: Agent, now: number): Line => [
  toned(statusMark(agent).tone, clock(timeWorked(agent, now)).padStart(5)),
];

const indent = (rows: Line[]): Line[] => rows.map((row) => line(INDENT, row));

/** The task is repeated here only if it is wider than `titleWidth`, since the title then shows only a part of it. */
function detailRows(agent: Agent, titleWidth: number): Line[] {
  const answer = agent.stretches.at(-1)?.words;
  return [
    ...(widthOf(line(agent.task)) > titleWidth ? [line(agent.task)] : []),
    joinWithDots(muted(agent.id), muted(agent.model ?? '')),
    ...agent.tools.slice(-3).map((tool) => line(muted('› '), tool)),
    ...(answer ? [line(muted('“'), answer, muted('”'))] : []),
  ];
}

/** The details with the type and usage on top, for the layouts that have no card to show those. */
const usageAndDetailRows = (agent: Agent, titleWidth: number): Line[] => [
  joinWithDots(agent.type, usageOf(agent)),
  ...detailRows(agent, titleWidth),
];

/** An agent as a card of two rows, and its details if it is open. */
function cardRows(agent: Agent, ctx: ListContext): Line[] {
  const { width, now, openedAgent } = ctx;
  return [
    justify(titleOf(agent, ctx), timeOf(agent, now), width),
    line(INDENT, justify(usageOf(agent), line(muted(agent.type)), width - INDENT.length)),
    ...indent(agent === openedAgent ? detailRows(agent, width - 15) : []),
  ];
}

const barWidthOf = ({ chart, width }: PanelContext): number => (chart ? 0 : Math.floor(width * 0.35));

/** Each agent as a swim lane of one row, all on one time axis. `details` go under the agent that is open. */
function laneRows(agents: Agent[], details: Line[], ctx: ListContext): Line[] {
  const { width, now, openedAgent } = ctx;
  const range = timeRangeOf(agents, now);
  const barWidth = barWidthOf(ctx);
  return agents.flatMap((agent) => {
    const bar = timeBar(agent.stretches, range, barWidth, agent.maxTokens ? 'bad' : statusMark(agent).tone);
    const label = justify(titleOf(agent, ctx), line(maxTokensWarning(agent)), width - barWidth - 9);
    return [justify(line(label, ' ', bar), timeOf(agent, now), width), ...indent(agent === openedAgent ? details : [])];
  });
}

/** Shows cards, unless there are more agents than `maxCards` or the open one's details would not fit among cards. */
function bodyOf(ctx: PanelContext, openedAgent: Agent | undefined): Line[] {
  const { pane, width, maxRows, maxCards } = ctx;
  const current = cardsInView(pane, pane.agents.length, openedAgent?.id);
  const fittingIn = (rows: number) => cardsInView(pane, Math.max(3, rows - 1), openedAgent?.id);
  const details = openedAgent ? usageAndDetailRows(openedAgent, width - barWidthOf(ctx) - 19) : [];
  const tooManyForCards = current.length > maxCards;
  const tooTallForCards = openedAgent !== undefined && current.length * 2 + details.length - 1 > maxRows;
  // Digits are given out as if no details took up rows, so that opening an agent does not change them.
  const list = { ...ctx, openedAgent, numbered: tooManyForCards ? fittingIn(maxRows) : current };
  if (!tooManyForCards && !tooTallForCards) return current.flatMap((agent) => cardRows(agent, list));

  const shown = fittingIn(maxRows - details.length);
  const hidden = current.length - shown.length;
  return [...laneRows(shown, details, list), ...(hidden > 0 ? [line(muted(`    and ${hidden} more`))] : [])];
}

export function agentsPanel(ctx: PanelContext): Panel | undefined {
  const all = agentsOfKind(ctx.pane, 'card');
  if (all.length === 0) return undefined;
  const openedAgent = all.find(({ id }) => id === openedAgentId(ctx));
  const running = all.filter(isRunning).length;
  const note = joinWithDots(running > 0 && toned('accent', `${running} running`), `${all.length} in all`);
  const buttons = cardsInView(ctx.pane, DIGIT_KEYS, openedAgent?.id).map((agent, position) =>
    line(statusButton(agent, position), agent.maxTokens && toned('bad', ' max_tokens')),
  );
  return {
    tone: 'info',
    note,
    body: bodyOf(ctx, openedAgent),
    brief: joinWithDots(note, ...buttons),
    opened: openedAgent && usageAndDetailRows(openedAgent, 0),
  };
}
