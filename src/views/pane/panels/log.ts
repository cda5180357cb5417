import { clip } from '../../../core/base/text.ts';
import { line, muted, toned } from '../line.ts';
import { findAgent } from '../state.ts';
import { openedAgentId, type Panel, type PanelContext, timestamp } from './panel.ts';

export function logPanel(ctx: PanelContext): Panel | undefined {
  const { pane, maxRows } = ctx;
  const filterId = openedAgentId(ctx) ?? ctx.agentId;
  const nameOf = (id: string) => findAgent(pane, id)?.name ?? id.slice(0, 8);
  const body = pane.log
    .filter(({ agentId }) => filterId === undefined || agentId === filterId)
    .slice(-Math.max(1, maxRows))
    .map(({ at, agentId, text, tone, about }) => {
      const needsName = agentId !== undefined && filterId === undefined && !about;
      return line(timestamp(ctx, at), needsName && toned('info', `${clip(nameOf(agentId), 20)}: `), toned(tone, text));
    });
  const brief = body.at(-1);
  return (
    brief && { tone: 'muted', note: line(filterId !== undefined && muted(`only ${nameOf(filterId)}`)), body, brief }
  );
}
