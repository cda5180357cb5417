import { X } from 'lucide-react';
import type { Concern } from '../../views/summary.ts';
import { dismissEnding } from '../data/concerns.ts';
import { Button } from '../ui/parts.tsx';

/** Only a concern about a run that has ended can be waved away. */
export const Dismiss = ({ concern: { ending, text } }: { concern: Concern }) =>
  ending && (
    <Button kind="quiet" label={`Dismiss: ${text}`} onClick={() => dismissEnding(ending)}>
      <X />
    </Button>
  );
