import { plural, short } from '../../../core/base/text.ts';
import { joinWithDots, line, muted } from '../line.ts';
import { type Agent, agentsOfKind } from '../state.ts';
import { type Panel, type PanelContext, statusMark } from './panel.ts';

function usageOf(agents: Agent[]) {
  const sum = (key: 'steps' | 'output') => agents.reduce((total, agent) => total + agent[key], 0);
  return joinWithDots(plural(sum('steps'), 'step'), `out ${short(sum('output'))}`);
}

export function loopsPanel({ pane }: PanelContext): Panel | undefined {
  const all = agentsOfKind(pane, 'loop');
  if (all.length === 0) return undefined;
  const count = plural(all.length, 'loop');
  return {
    tone: 'info',
    note: line(count),
    body: all
      .slice(-3)
      .map((loop) =>
        joinWithDots(line(statusMark(loop), ` ${loop.id.slice(0, 8)}`), usageOf([loop]), muted(loop.model ?? '')),
      ),
    brief: joinWithDots(count, usageOf(all)),
  };
}
