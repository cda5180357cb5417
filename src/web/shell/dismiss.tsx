import { X } from 'lucide-react';
import type { Concern } from '../../views/summary.ts';
import { dismissEnding } from '../data/concerns.ts';
import { Button } from '../ui/primitives.tsx';

/** Renders nothing unless the concern is about a run that has ended, since only those can be dismissed. */
export const Dismiss = ({ concern: { ending, text } }: { concern: Concern }) =>
  ending && (
    <Button kind="quiet" label={`Dismiss: ${text}`} onClick={() => dismissEnding(ending)}>
      <X />
    </Button>
  );
