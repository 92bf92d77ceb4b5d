"""A class of visitors on a server of its own: answer times, and memory as they come and go.

python -m benchmarks.classroom

Visitors speak Streamlit's protocol directly, as 30 browsers would not fit beside the server.
"""

import asyncio
import random
import time

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from tests.browser.driver import serving

VISITORS, PAUSE, CHANGES = 30, 5.0, 12
RATES = ("0.01", "0.05", "0.1", "0.2", "0.5", "1", "2", "5")
LONG_RUN = "size=100000&degree=10&steps=100000&learning_rate=0.01"


class Visitor:
    def __init__(self, socket, seed):
        self.socket, self.random = socket, random.Random(seed)
        self.sliders, self.values, self.errors = {}, {}, 0

    async def rerun(self, query=""):
        message = BackMsg()
        message.rerun_script.query_string = query
        for label, value in self.values.items():
            state = message.rerun_script.widget_states.widgets.add(id=self.sliders[label])
            (
                state.string_array_value if isinstance(value, str) else state.double_array_value
            ).data.append(value)
        start = time.perf_counter()
        await self.socket.send(message.SerializeToString())
        while True:
            reply = ForwardMsg.FromString(await self.socket.recv())
            element = reply.delta.new_element
            self.errors += element.HasField("exception")
            if element.HasField("slider"):
                self.sliders[element.slider.label] = element.slider.id
            if reply.HasField("script_finished"):
                return time.perf_counter() - start

    async def change_a_setting(self):
        label, choices = self.random.choice(
            [("Learning rate", RATES), ("Polynomial degree", range(1, 11))]
        )
        self.values[label] = self.random.choice([c for c in choices if c != self.values.get(label)])
        return await self.rerun()


def joining(address):
    return connect(f"{address.replace('http', 'ws')}/_stcore/stream", max_size=None, proxy=None)


async def attend(address, seed, changes=CHANGES, pause=PAUSE):
    async with joining(address) as socket:
        visitor = Visitor(socket, seed)
        await asyncio.sleep(visitor.random.uniform(0, pause))
        await visitor.rerun()
        waits = []
        for _ in range(changes):
            await asyncio.sleep(max(0, pause - sum(waits[-1:])))
            waits.append(await visitor.change_a_setting())
        return waits, visitor.errors


async def lesson(address, title):
    results = await asyncio.gather(*(attend(address, seed) for seed in range(VISITORS)))
    waits = np.concatenate([waits for waits, _ in results])
    middle, high = np.quantile(waits, [0.5, 0.95])
    errors = sum(errors for _, errors in results)
    print(
        f"{title}: median {middle:.2f} s, 95% within {high:.2f} s, {errors} errors in {len(waits)}"
    )


async def main():
    with serving() as (address, process):

        def memory(when):
            print(f"Memory {when}: {psutil.Process(process.pid).memory_info().rss / 2**20:.0f} MB")

        await attend(address, 0, changes=3, pause=0)
        memory("after the first visitor")
        await lesson(address, f"{VISITORS} visitors")
        memory("after the class")
        async with joining(address) as socket:
            visitor = Visitor(socket, 0)
            await visitor.rerun()
            for done in range(1, 1001):
                await visitor.change_a_setting()
                if done % 250 == 0:
                    memory(f"after {done} more reruns")
        async with joining(address) as socket:
            long_run = asyncio.create_task(Visitor(socket, 0).rerun(LONG_RUN))
            await lesson(address, "Beside one visitor's long run")
            assert not long_run.done()
            long_run.cancel()
        memory("after that class")
        await asyncio.sleep(150)  # Streamlit keeps a session for two minutes, in case it returns
        await attend(address, 0, changes=3, pause=0)
        memory("after everyone has left")


if __name__ == "__main__":
    asyncio.run(main())
