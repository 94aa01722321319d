"""The evaluator that solvercore starts for optimize(). It relays each request to the process that holds the function."""

import os
import socket
import sys


def main() -> None:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(os.environ["BRIDGE_SOCKET"])
        answers = connection.makefile("rb")
        for request in sys.stdin.buffer:
            connection.sendall(request)
            sys.stdout.buffer.write(answers.readline())
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
