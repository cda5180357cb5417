import { clip } from '../../../core/base/text.ts';
import { line, muted, toned } from '../line.ts';
import { agentIn } from '../state.ts';
import { openedCard, type Panel, type Scene, stamp } from './panel.ts';

export function log(scene: Scene): Panel | undefined {
  const { pane, room } = scene;
  const only = openedCard(scene) ?? scene.agentId;
  const nameOf = (id: string) => agentIn(pane, id)?.name ?? id.slice(0, 8);
  const body = pane.log
    .filter(({ agentId }) => only === undefined || agentId === only)
    .slice(-Math.max(1, room))
    .map(({ at, agentId, text, tone, about }) => {
      const unsaid = agentId !== undefined && only === undefined && !about;
      return line(stamp(scene, at), unsaid && toned('info', `${clip(nameOf(agentId), 20)}: `), toned(tone, text));
    });
  const brief = body.at(-1);
  return brief && { tone: 'muted', note: line(only !== undefined && muted(`only ${nameOf(only)}`)), body, brief };
}
