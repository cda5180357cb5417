import { FileText, LoaderCircle, X } from 'lucide-react';
import { useState } from 'react';
import { type Attachment, isImage } from '../../core/base/attachments.ts';
import { bytes } from '../../core/base/text.ts';
import { Button } from '../ui/primitives.tsx';
import { detach, useAttached, useUploads } from './draft.ts';

const CHIP = 'flex min-w-0 max-w-64 items-center rounded-md border bg-surface text-xs';
const ICON = 'grid size-10 shrink-0 place-items-center text-muted';

interface FileProps {
  file: Attachment;
  runId?: string;
  /** Shows an image large enough to be recognised, above its name. */
  large?: boolean;
}

/** Opens an image in a new tab, and downloads any other file. */
function FileLink({ file, runId, large }: FileProps) {
  const [isBroken, setBroken] = useState(false);
  const href = `/api/attachments/${file.id}${runId ? `?run=${runId}` : ''}`;
  const showsImage = isImage(file) && !isBroken;
  const isStacked = large && showsImage;
  return (
    <a
      href={href}
      title={file.name}
      {...(isImage(file) ? { target: '_blank', rel: 'noreferrer' } : { download: file.name })}
      className={`flex min-w-0 overflow-hidden rounded-md hover:underline ${isStacked ? 'w-44 flex-col' : 'items-center'}`}
    >
      {showsImage ? (
        <img
          src={href}
          alt=""
          onError={() => setBroken(true)}
          className={isStacked ? 'h-28 w-full border-b bg-page object-contain' : 'size-10 shrink-0 object-cover'}
        />
      ) : (
        <span className={ICON}>
          <FileText />
        </span>
      )}
      <span className={`grid min-w-0 pr-2 ${showsImage ? 'pl-2' : ''} ${isStacked ? 'py-1' : ''}`}>
        <span className="truncate font-medium">{file.name}</span>
        <span className="text-muted">{bytes(file.size)}</span>
      </span>
    </a>
  );
}

/** The files that went with a request or a message. */
export function SentFiles({ files, runId }: { files?: Attachment[]; runId: string }) {
  if (!files?.length) return null;
  return (
    <ul aria-label="Attachments" className="flex flex-wrap items-end gap-1.5 pt-2">
      {files.map((file) => (
        <li key={file.id} className={CHIP}>
          <FileLink file={file} runId={runId} large />
        </li>
      ))}
    </ul>
  );
}

/** The files of a draft, each of which can be removed. */
export function DraftFiles({ draftKey, runId }: { draftKey: string; runId?: string }) {
  const [files, uploads] = [useAttached(draftKey), useUploads(draftKey)];
  if (files.length + uploads.length === 0) return null;
  return (
    <ul aria-label="Files to send" className="flex min-w-0 flex-wrap gap-1.5">
      {files.map((file) => (
        <li key={file.id} className={CHIP}>
          <FileLink file={file} runId={runId} />
          <Button kind="quiet" label={`Remove ${file.name}`} onClick={() => detach(draftKey, file.id)}>
            <X />
          </Button>
        </li>
      ))}
      {uploads.map(({ number, name }) => (
        <li key={number} className={CHIP}>
          <span className={ICON}>
            <LoaderCircle className="motion-safe:animate-spin" />
          </span>
          <span className="grid min-w-0 pr-2">
            <span className="truncate font-medium">{name}</span>
            <span className="text-muted">Uploading…</span>
          </span>
        </li>
      ))}
    </ul>
  );
}
