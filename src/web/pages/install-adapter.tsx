import { useRef, useState } from 'react';
import { messageOf } from '../../core/base/errors.ts';
import { type AdapterOffer, describeOffer } from '../../protocol/adapter.ts';
import { call } from '../data/api.ts';
import { Button, Note } from '../ui/primitives.tsx';

interface Props {
  offer: AdapterOffer;
  label: string;
  /** Not called if this has been closed in the meantime, though the install goes on. */
  onInstalled(): unknown;
  onCancel?(): void;
}

/** Says what would be installed and where. Pressing its button is the confirmation. */
export function InstallAdapter({ offer, label, onInstalled, onCancel }: Props) {
  const [state, setState] = useState<{ busy?: boolean; error?: string }>({});
  const element = useRef<HTMLDivElement>(null);
  async function install() {
    setState({ busy: true });
    try {
      await call('POST /adapters/:provider', { provider: offer.provider });
      if (element.current) await onInstalled();
    } catch (error) {
      setState({ error: messageOf(error) });
    }
  }
  return (
    <div ref={element} className="grid w-full gap-2">
      <div className="flex flex-wrap items-center justify-end gap-x-2 gap-y-3">
        <p role="status" className="min-w-0 flex-1 basis-96 whitespace-pre-line text-muted [overflow-wrap:anywhere]">
          {describeOffer(offer)}
        </p>
        <div className="flex gap-2">
          {onCancel && <Button onClick={onCancel}>Cancel</Button>}
          <Button kind="primary" waiting={state.busy} onClick={install}>
            {state.busy ? 'Installing…' : label}
          </Button>
        </div>
      </div>
      {state.error && <Note tone="bad">{state.error}</Note>}
    </div>
  );
}
