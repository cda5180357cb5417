import { clock, plural, short } from '../../../core/base/text.ts';
import { button, type Line, line, muted, series, spread, toned, widthOf } from '../line.ts';
import { type Agent, cardsInView, isRunning, ofKind, timeWorked } from '../state.ts';
import { lane, markOf, openedCard, type Panel, type Scene } from './panel.ts';

const cutOff = ({ maxTokens }: Agent) => maxTokens && toned('bad', 'max_tokens');

const figures = (agent: Agent): Line =>
  series(
    cutOff(agent),
    agent.context !== undefined && `ctx ${short(agent.context)}`,
    agent.output > 0 && `out ${agent.outputEstimated ? '~' : ''}${short(agent.output)}`,
    plural(agent.steps, 'step'),
  );

/** From the first one's start to now, or to the last one's end. */
export function axisOf(agents: Agent[], now: number): [number, number] {
  const from = Math.min(...agents.map(({ stretches }) => stretches[0]?.from ?? now));
  return [from, Math.max(...agents.map(({ stretches }) => stretches.at(-1)?.to ?? now))];
}

function connector(agent: Agent, { frame }: Scene): Line {
  if (!isRunning(agent)) return [muted('─── ')];
  return [toned('accent', `${[0, 1, 2].map((at) => (frame !== undefined && frame % 3 === at ? '•' : '─')).join('')} `)];
}

/** Its task is repeated only if `titleWidth` cut it. */
function details(agent: Agent, titleWidth: number): Line[] {
  const words = agent.stretches.at(-1)?.words;
  return [
    ...(widthOf(line(agent.task)) > titleWidth ? [line(agent.task)] : []),
    series(muted(agent.id), muted(agent.model ?? '')),
    ...agent.tools.slice(-3).map((tool) => line(muted('› '), tool)),
    ...(words ? [line(muted('“'), words, muted('”'))] : []),
  ];
}

export function agents(scene: Scene): Panel | undefined {
  const { pane, width, room, now, maxCards, chart } = scene;
  const all = ofKind(pane, 'card');
  if (all.length === 0) return undefined;
  const chosen = all.find(({ id }) => id === openedCard(scene));
  const wave = cardsInView(pane, all.length, chosen?.id);
  const track = chart ? 0 : Math.floor(width * 0.35);
  const expanded = (titleWidth: number) =>
    chosen && [series(chosen.type, figures(chosen)), ...details(chosen, titleWidth)];
  const opened = expanded(width - track - 19);
  const asLanes = wave.length > maxCards || (opened !== undefined && wave.length * 2 + opened.length - 1 > room);
  const fitting = (rows: number) => cardsInView(pane, Math.max(3, rows - 1), chosen?.id);
  // Expanding one takes others' rows, but changes nobody's digit.
  const numbered = wave.length > maxCards ? fitting(room) : wave;
  const shown = asLanes ? fitting(room - (opened?.length ?? 0)) : wave;
  const key = (agent: Agent, index = numbered.indexOf(agent)) =>
    index >= 0 && index < 9
      ? button(String(index + 1), markOf(agent).text, `card:${agent.id}`)
      : line('   ', markOf(agent).text);
  const title = (agent: Agent) =>
    line(connector(agent, scene), key(agent), ' ', { text: agent.task, bold: agent === chosen });
  const time = (agent: Agent) => toned(markOf(agent).tone, clock(timeWorked(agent, now)).padStart(5));
  const indent = (rows: Line[]) => rows.map((row) => line('       ', row));

  const card = (agent: Agent) => [
    spread(title(agent), line(time(agent)), width),
    line('       ', spread(figures(agent), line(muted(agent.type)), width - 7)),
    ...indent(agent === chosen ? details(agent, width - 15) : []),
  ];
  const axis = axisOf(shown, now);
  const swimLane = (agent: Agent) => {
    const bar = lane(agent.stretches, axis, track, agent.maxTokens ? 'bad' : markOf(agent).tone);
    const label = spread(title(agent), line(cutOff(agent)), width - track - 9);
    return [spread(line(label, ' ', bar), line(time(agent)), width), ...indent((agent === chosen && opened) || [])];
  };

  const running = all.filter(isRunning).length;
  const note = series(running > 0 && toned('accent', `${running} running`), `${all.length} in all`);
  const more = wave.length - shown.length;
  return {
    tone: 'info',
    note,
    body: [...shown.flatMap(asLanes ? swimLane : card), ...(more > 0 ? [line(muted(`    and ${more} more`))] : [])],
    brief: series(
      note,
      ...cardsInView(pane, 9, chosen?.id).map((agent, index) =>
        line(key(agent, index), agent.maxTokens && toned('bad', ' max_tokens')),
      ),
    ),
    opened: expanded(0),
  };
}
