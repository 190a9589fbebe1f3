import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { IconButton } from '../controls.js';
import { CopyButton } from '../copy-button.js';
import { t } from '../l10n.js';
import { usePage } from '../state/page.js';

/** Highlighting more than this would stall the page. */
const HIGHLIGHT_CHARS = 50_000;
/** A growing block is highlighted at most this often; what came since shows plain. */
const HIGHLIGHT_EVERY_MS = 120;

export function CodeBlock({ code, language }: { code: string; language: string }): JSX.Element {
  const page = usePage();
  return (
    <div class="code-block">
      <div class="code-header">
        <span class="grow muted">{language}</span>
        <IconButton
          icon="git-pull-request-go-to-changes"
          label={t('Apply to the file')}
          onClick={() => page.act('applyCode', { code, language })}
        />
        <IconButton
          icon="insert"
          label={t('Insert at the cursor')}
          onClick={() => page.act('insertCode', { code })}
        />
        <CopyButton label={t('Copy code')} copy={() => page.request('copy', { text: code })} />
      </div>
      <Code code={code} language={language} />
    </div>
  );
}

export function Code({ code, language }: { code: string; language: string }): JSX.Element {
  const [done, setDone] = useState({ code: '', html: '', at: -Infinity });
  useEffect(() => {
    if (!language || code.length > HIGHLIGHT_CHARS) return;
    const paint = async (): Promise<void> => {
      const html = (await import('./highlighter.js')).highlight(code, language);
      if (html) setDone({ code, html, at: performance.now() });
    };
    const timer = setTimeout(paint, Math.max(0, done.at + HIGHLIGHT_EVERY_MS - performance.now()));
    return () => clearTimeout(timer);
  }, [code, language]);
  const usable = code.startsWith(done.code);
  return (
    <pre tabIndex={0}>
      <code>
        <span dangerouslySetInnerHTML={{ __html: usable ? done.html : '' }} />
        {code.slice(usable ? done.code.length : 0)}
      </code>
    </pre>
  );
}
