import type { RunOutcome } from '../core/events.js';
import type { Task } from '../protocol/transcript.js';
import type { Board } from './plan.js';
import { executeStage } from './plan-stages.js';
import type { Director } from './stage.js';
import { isOpen, readyTasks } from './task-graph.js';

const REMINDER =
  'Your task has no final status. Call update_task now: completed, with the evidence in result, or failed, with the reason.';

/** Runs ready tasks side by side, until none is ready or the user stops. */
export async function runTasks(board: Board, director: Director, limit: number): Promise<void> {
  const running = new Map<string, Promise<unknown>>();
  try {
    for (;;) {
      const ready = director.stopping
        ? []
        : readyTasks(board.plan.tasks).filter(({ id }) => !running.has(id));
      for (const task of ready.slice(0, limit - running.size)) {
        running.set(
          task.id,
          runTask(board, director, task).then(() => running.delete(task.id)),
        );
      }
      if (running.size === 0) return;
      await Promise.race(running.values());
    }
  } finally {
    await Promise.allSettled(running.values());
  }
}

async function runTask(board: Board, director: Director, task: Task): Promise<void> {
  const key = `task ${task.id}, round ${board.plan.round}`;
  const stage = executeStage(board, director.dialogue(), task);
  const unfinished = (): boolean => isOpen(board.task(task.id) ?? task);
  board.put({ ...task, status: 'in_progress', result: undefined });
  let outcome = await director.run(key, stage);
  if (outcome.status === 'completed' && unfinished()) outcome = await director.correct(key, stage, REMINDER);
  // A stopped task stays in progress, for a resume to go on with.
  if (outcome.status !== 'cancelled' && unfinished())
    board.put({ ...task, status: 'failed', result: whyFailed(outcome) });
}

function whyFailed({ status, error }: RunOutcome): string {
  if (status === 'max_iterations') return 'It reached the step limit.';
  return error ?? 'It ended without reporting a result through update_task.';
}
