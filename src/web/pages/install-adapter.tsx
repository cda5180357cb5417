import { useState } from 'react';
import { type AdapterOffer, describeOffer } from '../../protocol/adapter.ts';
import { call } from '../data/api.ts';
import { useIsMounted } from '../ui/mounted.ts';
import { Button } from '../ui/primitives.tsx';
import { useProblems } from '../ui/problems.tsx';

interface Props {
  offer: AdapterOffer;
  label: string;
  /** Not called if this has been closed in the meantime, though the install goes on. */
  onInstalled(): unknown;
  onCancel?(): void;
}

/** Says what would be installed and where. Pressing its button is the confirmation. */
export function InstallAdapter({ offer, label, onInstalled, onCancel }: Props) {
  const [isInstalling, setInstalling] = useState(false);
  const { attempt, note } = useProblems();
  const isMounted = useIsMounted();
  async function install() {
    setInstalling(true);
    if (!(await attempt(call('POST /adapters/:provider', { provider: offer.provider })))) setInstalling(false);
    else if (isMounted()) await onInstalled();
  }
  return (
    <div className="grid w-full gap-2">
      <div className="flex flex-wrap items-center justify-end gap-x-2 gap-y-3">
        <p role="status" className="min-w-0 flex-1 basis-96 whitespace-pre-line text-muted [overflow-wrap:anywhere]">
          {describeOffer(offer)}
        </p>
        <div className="flex gap-2">
          {onCancel && <Button onClick={onCancel}>Cancel</Button>}
          <Button kind="primary" waiting={isInstalling} onClick={install}>
            {isInstalling ? 'Installing…' : label}
          </Button>
        </div>
      </div>
      {note}
    </div>
  );
}
