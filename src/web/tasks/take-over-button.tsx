import { useState } from 'react';
import { whyNotTakeable } from '../../core/commands/takeover.ts';
import { isTaken, isWithUser } from '../../core/state/takeover.ts';
import type { Task } from '../../core/state/task.ts';
import { useRun } from '../run/context.ts';
import { Button } from '../ui/primitives.tsx';

export function TakeOverButton({ task }: { task: Task }) {
  const { run, sendCommand } = useRun();
  const [preparing, setPreparing] = useState(false);
  async function take() {
    setPreparing(true);
    await sendCommand('take_task', { taskId: task.id });
    setPreparing(false);
  }
  if (preparing) return <Button waiting>Preparing your folder…</Button>;
  // A folder that is still to be prepared may wait for a driver, so asking again stays possible.
  if (whyNotTakeable(run, task) || (isWithUser(task) && task.takeover?.step !== 'preparing')) return null;
  return (
    <Button title="Stops the work on it, and gives you a worktree" onClick={take}>
      {isTaken(task) ? 'Take it again' : 'Take over'}
    </Button>
  );
}
