import { plural, short } from '../../../core/base/text.ts';
import { line, muted, series } from '../line.ts';
import { type Agent, ofKind } from '../state.ts';
import { markOf, type Panel, type Scene } from './panel.ts';

function used(agents: Agent[]) {
  const sum = (key: 'steps' | 'output') => agents.reduce((total, agent) => total + agent[key], 0);
  return series(plural(sum('steps'), 'step'), `out ${short(sum('output'))}`);
}

export function loops({ pane }: Scene): Panel | undefined {
  const all = ofKind(pane, 'loop');
  if (all.length === 0) return undefined;
  const count = plural(all.length, 'loop');
  return {
    tone: 'info',
    note: line(count),
    body: all
      .slice(-3)
      .map((loop) => series(line(markOf(loop), ` ${loop.id.slice(0, 8)}`), used([loop]), muted(loop.model ?? ''))),
    brief: series(count, used(all)),
  };
}
