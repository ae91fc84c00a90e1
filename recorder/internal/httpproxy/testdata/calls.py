import http.client

import sitecustomize


def post(connection):
    connection.request("POST", "/a")
    return connection.getresponse().read().decode()


host = "hooks.chat.invalid"
print(post(http.client.HTTPSConnection(host)), post(http.client.HTTPConnection(host)), sitecustomize.MINE)
