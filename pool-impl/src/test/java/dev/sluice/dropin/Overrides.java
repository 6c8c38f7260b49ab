package dev.sluice.dropin;

import static java.util.concurrent.TimeUnit.HOURS;

import dev.sluice.SluiceExecutor;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.ThreadPoolExecutor;

/** The body of a subclass, written once for both superclasses. */
class Overrides {

    void aroundExecute(Runnable task, Executor inherited) {
        inherited.execute(task);
    }

    <T> RunnableFuture<T> futureFor(Object task, RunnableFuture<T> inherited) {
        return inherited;
    }

    void before(Thread thread, Runnable task) {}

    void after(Runnable task, Throwable thrown) {}

    void ended(ThreadPoolExecutor pool) {}

    // These two differ by the one word that a migration changes.

    final class OnJdk extends ThreadPoolExecutor {

        OnJdk(int core, int max, BlockingQueue<Runnable> queue) {
            super(core, max, 1, HOURS, queue);
        }

        @Override
        public void execute(Runnable task) {
            aroundExecute(task, super::execute);
        }

        @Override
        protected <T> RunnableFuture<T> newTaskFor(Callable<T> task) {
            return futureFor(task, super.newTaskFor(task));
        }

        @Override
        protected <T> RunnableFuture<T> newTaskFor(Runnable task, T result) {
            return futureFor(task, super.newTaskFor(task, result));
        }

        @Override
        protected void beforeExecute(Thread thread, Runnable task) {
            before(thread, task);
            super.beforeExecute(thread, task);
        }

        @Override
        protected void afterExecute(Runnable task, Throwable thrown) {
            super.afterExecute(task, thrown);
            after(task, thrown);
        }

        @Override
        protected void terminated() {
            super.terminated();
            ended(this);
        }
    }

    final class OnSluice extends SluiceExecutor {

        OnSluice(int core, int max, BlockingQueue<Runnable> queue) {
            super(core, max, 1, HOURS, queue);
        }

        @Override
        public void execute(Runnable task) {
            aroundExecute(task, super::execute);
        }

        @Override
        protected <T> RunnableFuture<T> newTaskFor(Callable<T> task) {
            return futureFor(task, super.newTaskFor(task));
        }

        @Override
        protected <T> RunnableFuture<T> newTaskFor(Runnable task, T result) {
            return futureFor(task, super.newTaskFor(task, result));
        }

        @Override
        protected void beforeExecute(Thread thread, Runnable task) {
            before(thread, task);
            super.beforeExecute(thread, task);
        }

        @Override
        protected void afterExecute(Runnable task, Throwable thrown) {
            super.afterExecute(task, thrown);
            after(task, thrown);
        }

        @Override
        protected void terminated() {
            super.terminated();
            ended(this);
        }
    }
}
