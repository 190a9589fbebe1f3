import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { IconButton } from './controls.js';
import { usePage } from './state/page.js';

const CONFIRM_MS = 1500;

export function CopyButton({ label, copy }: { label: string; copy(): Promise<unknown> }): JSX.Element {
  const page = usePage();
  const [copied, setCopied] = useState(false);
  const confirm = (): void => {
    setCopied(true);
    setTimeout(() => setCopied(false), CONFIRM_MS);
  };
  return (
    <IconButton
      icon={copied ? 'check' : 'copy'}
      label={label}
      onClick={() => void copy().then(confirm, page.report)}
    />
  );
}
